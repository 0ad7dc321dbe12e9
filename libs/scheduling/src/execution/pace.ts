/** Milliseconds after which a shared transaction takes no further run. */
const SLICE = 100;

const WIDEST = 100;
const RUNS_TO_LEARN_FROM = 16;

/**
 * How many of a handler's runs to call at once in one transaction. Runs of one statement each can share a round
 * trip and still take effect one after another. Once a run has needed two, the handler's runs go singly for good.
 */
export class Pace {
  readonly slice: number;
  width = 1;
  private seen = 0;
  private needsSeveral = false;

  constructor(timeout: number) {
    this.slice = Math.min(SLICE, timeout / 10);
  }

  /** From a wave: how many statements each run sent, and the milliseconds that it took. */
  learn(statements: number[], elapsed: number): void {
    this.needsSeveral ||= statements.some((count) => count > 1);
    this.seen += statements.length;
    const fitsSlice = Math.floor((this.slice * statements.length) / elapsed);
    const known = !this.needsSeveral && this.seen >= RUNS_TO_LEARN_FROM;
    this.width = known ? Math.max(1, Math.min(WIDEST, this.seen, fitsSlice)) : 1;
  }
}
