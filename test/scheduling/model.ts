/**
 * What the design says of one schedule, as lists and a loop. It shares no code with the engine.
 * Time is counted in ticks of 30 seconds, and a timing is every `period` ticks.
 */
export const TICK = 30_000;
export const SNOOZE_TICKS = 9;
const GRACE_TICKS = 2;

export type Behaviour = 'works' | 'fails' | 'failsOnce' | 'slow';

export interface Definition {
  period: number;
  payload: string;
  catchUp: 'all' | 'latest' | 'none';
  overlap: 'wait' | 'skip' | 'allow';
  onFailure: 'continue' | 'block';
  expiresAfter: number | null;
  pauseAfter: number | null;
}

interface Occurrence {
  at: number;
  payload: string;
}

interface Run extends Occurrence {
  number: number;
  failed?: boolean;
  /** Since when it has had its turn. */
  since?: number;
  notBefore?: number;
  /** Asked for during the pause. */
  exempt?: boolean;
  snoozed?: boolean;
  failures: number;
}

export class Model {
  now = 0;
  behaviour: Behaviour = 'works';
  attempts: string[] = [];
  skipped: number[] = [];
  definition?: Definition;
  paused: false | 'byHand' | 'byFailures' = false;
  private resumedAt = -1;
  private latest = -1;
  private triggers = 0;
  private backlog: Occurrence[] = [];
  private open: Run[] = [];
  private streak = new Set<Run>();

  get failures(): Run[] {
    return this.inOrder().filter((run) => run.failed);
  }

  put(definition: Definition) {
    const old = this.definition;
    this.definition = definition;
    if (old?.period !== definition.period) return this.occur();
    for (const work of [...this.backlog, ...this.open])
      if (work.payload === old.payload) work.payload = definition.payload;
  }

  remove() {
    const { now, behaviour, attempts, skipped } = this;
    Object.assign(this, new Model(), { now, behaviour, attempts, skipped, definition: undefined });
  }

  pause(cause: 'byHand' | 'byFailures' = 'byHand') {
    if (!this.paused) for (const run of this.open) Object.assign(run, { since: undefined, exempt: false });
    if (this.paused !== 'byFailures') this.paused = cause;
  }

  resume() {
    if (!this.paused) return;
    const toRetry = this.paused === 'byFailures' ? this.failures.filter((run) => this.streak.has(run)) : [];
    this.paused = false;
    this.resumedAt = this.now;
    this.streak.clear();
    for (const run of toRetry) this.retry(run);
  }

  trigger() {
    const { payload } = this.definition!;
    this.open.push({ at: this.now, payload, number: ++this.triggers, exempt: !!this.paused, failures: 0 });
  }

  retry(run: Run) {
    Object.assign(run, { failed: false, failures: 0, exempt: !!this.paused });
  }

  close(run: Run) {
    this.open = this.open.filter((other) => other !== run);
  }

  pass(ticks: number, withWorker: boolean) {
    if (withWorker) this.work();
    for (let left = ticks; left > 0; left--) {
      this.now++;
      this.occur();
      if (withWorker) this.work();
    }
  }

  private occur() {
    if (!this.definition || this.now % this.definition.period !== 0 || this.latest === this.now) return;
    this.latest = this.now;
    this.backlog.push({ at: this.now, payload: this.definition.payload });
  }

  private work() {
    while (this.definition) {
      this.giveTurns(this.definition);
      const ready = this.going().filter((run) => (run.notBefore ?? 0) <= this.now);
      if (ready.length === 0) return;
      for (const run of ready) this.attempt(run, this.definition);
    }
  }

  private giveTurns({ overlap, onFailure, catchUp, expiresAfter }: Definition) {
    const isFree = () => overlap === 'allow' || this.going().length === 0;
    for (const run of this.inOrder()) {
      if (!run.failed && (run.exempt || !this.paused) && isFree()) run.since ??= this.now;
    }
    if (this.paused || (onFailure === 'block' && this.failures.length > 0)) return;
    while (this.backlog.length > 0) {
      const [occurrence, ...later] = this.backlog;
      const late = this.now - occurrence.at;
      const skip =
        (catchUp !== 'all' && later.length > 0) ||
        (catchUp === 'none' && (late > GRACE_TICKS || occurrence.at < this.resumedAt)) ||
        late > (expiresAfter ?? Infinity) ||
        (overlap === 'skip' && this.going().some((run) => run.since! < occurrence.at));
      if (skip) this.skipped.push(occurrence.at);
      else if (isFree()) this.open.push({ ...occurrence, number: 0, since: this.now, failures: 0 });
      else return;
      this.backlog = later;
    }
  }

  private attempt(run: Run, { pauseAfter }: Definition) {
    const record = (outcome: string) => this.attempts.push(`at ${this.now}: ${run.at} ${run.payload} ${outcome}`);
    if (this.behaviour === 'slow' && !run.snoozed) {
      record('snoozed');
      Object.assign(run, { snoozed: true, notBefore: this.now + SNOOZE_TICKS });
    } else if (this.behaviour === 'fails' || (this.behaviour === 'failsOnce' && run.failures === 0)) {
      record('failed');
      if (++run.failures < 2) return;
      Object.assign(run, { failed: true, since: undefined });
      if (this.streak.add(run).size >= (pauseAfter ?? Infinity)) this.pause('byFailures');
    } else {
      record('succeeded');
      this.close(run);
      if (this.paused !== 'byFailures') this.streak.clear();
    }
  }

  private going(): Run[] {
    return this.open.filter((run) => run.since !== undefined);
  }

  private inOrder(): Run[] {
    return this.open.toSorted((a, b) => a.at - b.at || a.number - b.number);
  }
}
