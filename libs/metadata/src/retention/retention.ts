import { Injectable } from '@nestjs/common';
import { seriesOf } from 'tickwork/scheduling';
import type { EntityManager } from 'typeorm';
import { Clock, Conflict } from '#foundation';
import { lockHead } from '../ledger/ledger.sql.js';
import { NIGHTLY } from './sweeps.js';
import { boundOf, checkWindow, DefaultWindow } from './window.js';
import type { RetentionWindow, WindowChange, WindowPreview } from './window.js';
import { countEventsBefore, readOwnDays, saveOwnDays } from './window.sql.js';

const MOST_COUNTED = 5_000_000;

/** How long a workspace's events stay in the ledger. */
@Injectable()
export class Retention {
  constructor(
    private readonly clock: Clock,
    private readonly defaultWindow: DefaultWindow,
  ) {}

  async get(tx: EntityManager): Promise<RetentionWindow> {
    const own = await readOwnDays(tx);
    const defaultDays = this.defaultWindow.days;
    return { days: own ?? defaultDays, isOwn: own !== null, defaultDays };
  }

  /** What the next sweep would remove under a window of `days`. */
  async preview(tx: EntityManager, days: number): Promise<WindowPreview> {
    const sweepAt = seriesOf(NIGHTLY).next(this.clock.now())!;
    const { older, held } = await countEventsBefore(tx, boundOf(checkWindow(days, 'days'), sweepAt), MOST_COUNTED);
    return { days, sweepAt, removes: older - held, held, isExact: older < MOST_COUNTED };
  }

  /** A shorter window that events have already outlived is refused, with their count, unless it is confirmed. */
  async set(tx: EntityManager, { days, confirm }: WindowChange): Promise<RetentionWindow> {
    const wanted = days === null ? this.defaultWindow.days : checkWindow(days, 'days');
    await lockHead(tx);
    if (confirm !== true && wanted < (await this.get(tx)).days) {
      const preview = await this.preview(tx, wanted);
      if (preview.removes + preview.held > 0) throw new Conflict(warningOf(preview), { ...preview });
    }
    await saveOwnDays(tx, days);
    return this.get(tx);
  }
}

function warningOf({ removes, held, isExact }: WindowPreview): string {
  const count = `${isExact ? '' : 'at least '}${removes} ${removes === 1 ? 'event' : 'events'}`;
  const later = held > 0 ? `, and ${held} more once no outbox holds them` : '';
  return `With this window the next sweep removes ${count} for good${later}. To set it, send "confirm": true.`;
}
