import { Logger } from '@nestjs/common';
import pLimit from 'p-limit';
import type { Doors } from 'tickwork/tenancy';
import { describeError, groupBy, MINUTE, type Clock } from '#foundation';
import { Chore } from '../dispatch/chore.js';
import type { Dispatcher } from '../dispatch/dispatcher.js';
import { clearSubject, raiseCauses } from '../notices/causes.js';
import type { EngineSettings } from '../options.js';
import { tryToShareSlot } from './slot.sql.js';
import type { TickJobDefinition } from './tick-job.js';

const FAILED = 'tick-failed';
const NOTICE_AFTER = MINUTE;
const WORKSPACES_AT_ONCE = 3;

/** Runs one tick job. */
export class Ticker extends Chore {
  private readonly log = new Logger('TickJobs');
  private failingSince?: number;
  /** True at first, as an earlier process may have left one. */
  private mayHaveNotice = true;

  constructor(
    clock: Clock,
    settings: EngineSettings,
    private readonly doors: Doors,
    private readonly dispatcher: Dispatcher,
    private readonly job: TickJobDefinition,
  ) {
    super(clock, settings);
  }

  /** It sets no alarm: the next tick is soon enough. */
  async round(): Promise<null> {
    await this.tick();
    return null;
  }

  async tick(): Promise<Date | null> {
    const errors: unknown[] = [];
    let nextAt: Date | null = null;
    try {
      const found = await this.doors.through({ role: 'discovery', byIndex: true }, (tx) =>
        this.job.work.discover({ tx, now: this.clock.now() }),
      );
      nextAt = found.nextAt ?? null;
      const inTurn = pLimit(WORKSPACES_AT_ONCE);
      await Promise.all(
        [...groupBy(found.due, ({ workspaceId }) => workspaceId)].map(([workspaceId, records]) => {
          const ids = records.map(({ id }) => id);
          return inTurn(() => this.apply(workspaceId, ids)).catch((error: unknown) => errors.push(error));
        }),
      );
    } catch (error) {
      errors.push(error);
    }
    await (errors.length > 0 ? this.failed(describeError(errors[0])) : this.succeeded());
    return nextAt;
  }

  private async apply(workspaceId: string, ids: string[]): Promise<void> {
    if (this.stopped) return;
    const { slot, work } = this.job;
    const transaction = await this.doors.begin({ role: 'system' });
    try {
      if (slot !== undefined && !(await transaction.lend((tx) => tryToShareSlot(tx, slot)))) return;
      await transaction.enter({ role: 'workspace', workspaceId });
      await transaction.lend((tx) => work.apply({ tx, workspaceId, ids, now: this.clock.now() }));
      await transaction.commit();
    } finally {
      await transaction.rollback();
    }
    // What it has scheduled need not wait for the next tick.
    this.dispatcher.wake();
  }

  private async failed(error: string): Promise<void> {
    const now = this.clock.now();
    const { name } = this.job;
    if (this.failingSince === undefined) this.log.warn(`${name} failed, and each tick will try again: ${error}`);
    this.failingSince ??= now.getTime();
    if (now.getTime() - this.failingSince < NOTICE_AFTER) return;
    this.mayHaveNotice = true;
    const message = `The tick job ${name} keeps failing: ${error}. Its next good tick resolves this.`;
    await this.doors.system((tx) => raiseCauses(tx, [{ kind: FAILED, subject: name, message }], now));
  }

  private async succeeded(): Promise<void> {
    this.failingSince = undefined;
    if (this.mayHaveNotice) await this.doors.system((tx) => clearSubject(tx, FAILED, this.job.name));
    this.mayHaveNotice = false;
  }
}
