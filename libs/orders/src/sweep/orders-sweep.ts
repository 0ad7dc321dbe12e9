import { Injectable } from '@nestjs/common';
import { Sweep, type CandidateQuery, type Discovery, type Pass, type PassBatch } from 'tickwork/scheduling';
import { Checkouts } from '../checkouts/checkouts.js';
import { Entitlements } from '../entitlements/entitlements.js';
import { Orders } from '../orders/orders.js';
import { candidates, DUE } from './due.sql.js';
import { ReconcilePayments } from './reconcile-payments.js';
import { ResumeOrders } from './resume-orders.js';

@Injectable()
class CompleteCheckouts implements Pass {
  readonly name = 'complete-checkouts';

  constructor(private readonly orders: Orders) {}

  discover({ now }: Discovery): CandidateQuery {
    return candidates([DUE.paidCheckouts], now);
  }

  async apply({ tx, ids }: PassBatch): Promise<number> {
    return (await this.orders.place(tx, ids)).length;
  }
}

/** Never sees a checkout whose payment is pending, so it waits for no provider. `ReconcilePayments` settles those. */
@Injectable()
class ExpireCheckouts implements Pass {
  readonly name = 'expire-checkouts';

  constructor(private readonly checkouts: Checkouts) {}

  discover({ now }: Discovery): CandidateQuery {
    return candidates([DUE.abandonedCheckouts], now);
  }

  apply({ tx, ids, now }: PassBatch): Promise<number> {
    return this.checkouts.expire(tx, ids, now);
  }
}

@Injectable()
class AnnounceEntitlements implements Pass {
  readonly name = 'announce-entitlements';

  constructor(private readonly entitlements: Entitlements) {}

  discover({ now }: Discovery): CandidateQuery {
    return candidates([DUE.expiringEntitlements], now);
  }

  apply({ tx, ids, now }: PassBatch): Promise<number> {
    return this.entitlements.announce(tx, ids, now);
  }
}

@Injectable()
class ExpireEntitlements implements Pass {
  readonly name = 'expire-entitlements';

  constructor(private readonly entitlements: Entitlements) {}

  discover({ now }: Discovery): CandidateQuery {
    return candidates([DUE.lapsedEntitlements], now);
  }

  apply({ tx, ids, now }: PassBatch): Promise<number> {
    return this.entitlements.expire(tx, ids, now);
  }
}

/** Recovery comes before expiry. */
export const PASSES = [
  ReconcilePayments,
  CompleteCheckouts,
  ResumeOrders,
  ExpireCheckouts,
  AnnounceEntitlements,
  ExpireEntitlements,
];

@Sweep('orders', { timing: { kind: 'cron', expression: '* * * * *' }, passes: PASSES })
export class OrdersSweep {}
