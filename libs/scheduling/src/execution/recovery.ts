import { Injectable } from '@nestjs/common';
import { Doors } from 'tickwork/tenancy';
import { Clock } from '#foundation';
import { Dispatcher } from '../dispatch/dispatcher.js';
import { RunEvents } from '../runs/run-events.js';
import { ENGINE } from '../scopes.js';
import type { Ending } from './ending.js';
import { HEARTBEAT_INTERVAL, Leases } from './leases.js';
import { deleteLeases, LEASES_PER_TRANSACTION, lockExpired, runsUnder } from './recovery.sql.js';
import { Settlement } from './settlement.js';

const LOST: Ending = { kind: 'lost', error: 'Its worker stopped answering: it crashed, froze or lost the database' };

/** Takes runs back from workers whose lease has run out. */
@Injectable()
export class Recovery {
  constructor(
    private readonly clock: Clock,
    private readonly doors: Doors,
    private readonly leases: Leases,
    private readonly settlement: Settlement,
    private readonly events: RunEvents,
    private readonly dispatcher: Dispatcher,
  ) {}

  async recoverExpired(): Promise<void> {
    // After an outage of PostgreSQL every lease looks dead. Live workers get the time to renew theirs.
    if (this.leases.sawOutageSince(this.clock.now().getTime() - 3 * HEARTBEAT_INTERVAL)) return;
    for (let removed = LEASES_PER_TRANSACTION; removed === LEASES_PER_TRANSACTION;) {
      const events = await this.doors.through(ENGINE, async (tx) => {
        const now = this.clock.now();
        const expired = await lockExpired(tx, now, this.leases.ids);
        removed = 0;
        if (expired.length === 0) return [];
        const lost = (await runsUnder(tx, expired)).map((run) => ({ ...run, ending: LOST }));
        const { busy, events } = await this.settlement.settle(tx, lost, now);
        const stay = new Set([...busy].map(({ lease_id }) => lease_id));
        const gone = expired.filter((id) => !stay.has(id));
        await deleteLeases(tx, gone);
        removed = gone.length;
        return events;
      });
      for (const event of events) this.events.emit(event);
      if (events.length > 0) this.dispatcher.wake();
    }
  }
}
