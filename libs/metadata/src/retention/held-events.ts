import { Injectable } from '@nestjs/common';
import { Notices, type CandidateQuery, type Discovery, type Pass, type PassBatch } from 'tickwork/scheduling';
import { MINUTE } from '#foundation';
import { headsToLookAt, listHolders, stopLooking, takeLook } from './held-events.sql.js';
import { boundOf, DefaultWindow } from './window.js';

const CAUSE = { kind: 'event-held', subject: 'metadata.ledger' };

/** Under the sweep's interval, so that each of its runs looks. */
const LOOK_AGAIN = 4 * MINUTE;

/** Keeps a notice open for each workspace in which the removal met held events, until none is held past the window. */
@Injectable()
export class ReportHeldEvents implements Pass {
  readonly name = 'report-held-events';

  constructor(
    private readonly notices: Notices,
    private readonly defaultWindow: DefaultWindow,
  ) {}

  discover({ now }: Discovery): CandidateQuery {
    return headsToLookAt(now);
  }

  async apply({ tx, now }: PassBatch): Promise<number> {
    const head = await takeLook(tx, now, new Date(now.getTime() + LOOK_AGAIN));
    if (!head) return 0;
    const days = head.ownDays ?? this.defaultWindow.days;
    const endpoints = await listHolders(tx, boundOf(days, now));
    if (endpoints.length === 0) {
      await this.notices.clear(tx, CAUSE);
      await stopLooking(tx);
    } else {
      const message =
        `Events are held in the ledger past its window of ${days} ${days === 1 ? 'day' : 'days'}, by undelivered ` +
        `outbox entries of ${endpoints.length === 1 ? 'endpoint' : 'endpoints'} ${endpoints.join(', ')}. ` +
        'Mend and enable the endpoint, discard its entries, or remove it.';
      await this.notices.raise(tx, { ...CAUSE, message });
    }
    return 1;
  }
}
