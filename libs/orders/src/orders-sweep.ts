import { Injectable } from '@nestjs/common';
import { Sweep, type CandidateQuery, type Discovery, type Pass, type PassBatch } from 'tickwork/scheduling';
import { Checkouts } from './checkouts/checkouts.js';
import { abandonedCheckouts } from './checkouts/checkouts.sql.js';
import { Entitlements } from './entitlements/entitlements.js';
import { lapsedEntitlements } from './entitlements/entitlements.sql.js';

@Injectable()
export class ExpireCheckouts implements Pass {
  readonly name = 'expire-checkouts';

  constructor(private readonly checkouts: Checkouts) {}

  discover({ now }: Discovery): CandidateQuery {
    return abandonedCheckouts(now);
  }

  apply({ tx, ids, now }: PassBatch): Promise<number> {
    return this.checkouts.expire(tx, ids, now);
  }
}

@Injectable()
export class ExpireEntitlements implements Pass {
  readonly name = 'expire-entitlements';

  constructor(private readonly entitlements: Entitlements) {}

  discover({ now }: Discovery): CandidateQuery {
    return lapsedEntitlements(now);
  }

  apply({ tx, ids, now }: PassBatch): Promise<number> {
    return this.entitlements.expire(tx, ids, now);
  }
}

@Sweep('orders', { timing: { kind: 'cron', expression: '* * * * *' }, passes: [ExpireCheckouts, ExpireEntitlements] })
export class OrdersSweep {}
