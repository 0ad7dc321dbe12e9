interface Waiting<Item, Result> {
  item: Item;
  resolve: (result: Result) => void;
  reject: (error: unknown) => void;
}

/** Gathers what arrives together, or while the last batch is being written, into one call. */
export class Batcher<Item, Result> {
  private waiting: Waiting<Item, Result>[] = [];
  private flushing = false;

  /** `flush` answers with a result for each item, in order. */
  constructor(
    private readonly flush: (items: Item[]) => Promise<Result[]>,
    private readonly maxSize = 1000,
  ) {}

  add(item: Item): Promise<Result> {
    if (!this.flushing) setImmediate(() => void this.flushAll());
    this.flushing = true;
    return new Promise((resolve, reject) => this.waiting.push({ item, resolve, reject }));
  }

  private async flushAll(): Promise<void> {
    while (this.waiting.length > 0) {
      const batch = this.waiting.splice(0, this.maxSize);
      try {
        const results = await this.flush(batch.map(({ item }) => item));
        batch.forEach(({ resolve }, index) => resolve(results[index] as Result));
      } catch (error) {
        for (const { reject } of batch) reject(error);
      }
    }
    this.flushing = false;
  }
}
