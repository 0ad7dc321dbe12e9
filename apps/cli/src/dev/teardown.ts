type Step = () => void | Promise<void>;

/** Undoes steps in reverse, so that the application drains while its servers still run. */
export class Teardown {
  private readonly steps: Step[] = [];

  add(step: Step): void {
    this.steps.push(step);
  }

  /** A step that fails does not keep the others from running. */
  async run(): Promise<void> {
    const step = this.steps.pop();
    try {
      await step?.();
    } finally {
      if (step) await this.run();
    }
  }
}
