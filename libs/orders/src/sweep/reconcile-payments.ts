import { Injectable } from '@nestjs/common';
import type { CandidateQuery, Discovery, Pass, PassBatch, PassPreparation } from 'tickwork/scheduling';
import { Settlement } from '../hosted/settlement.js';
import { hasEnded } from '../providers/inbox.sql.js';
import type { Session } from '../providers/payment-provider.js';
import { candidates, DUE } from './due.sql.js';
import { INQUIRY_OPTIONS, Inquiries, type Answers } from './inquiries.js';

/** Asks providers about pending payments, and closes the sessions whose checkout is over or out of time. */
@Injectable()
export class ReconcilePayments implements Pass<Answers<Session | null>> {
  readonly name = 'reconcile-payments';
  readonly options = INQUIRY_OPTIONS;

  constructor(
    private readonly inquiries: Inquiries,
    private readonly settlement: Settlement,
  ) {}

  discover({ now }: Discovery): CandidateQuery {
    return candidates([DUE.unsettledPayments], now);
  }

  prepare(page: PassPreparation): Promise<Answers<Session | null>> {
    return this.inquiries.ask(page, 'pending', async ({ sessionId, notified, payableUntil }, account, signal) => {
      if (notified || sessionId === null) return notified;
      const session = await account().lookUpSession(sessionId, signal);
      const isWanted = payableUntil !== null && payableUntil > page.now;
      return session.state === 'open' && !isWanted ? account().expireSession(sessionId, signal) : session;
    });
  }

  apply(batch: PassBatch<Answers<Session | null>>): Promise<number> {
    return this.inquiries.apply(batch, 'pending', async (payment, session) => {
      if (session && hasEnded(session)) return this.settlement.settle(batch.tx, payment, session);
      // With no session stored, nobody was given the link, so nobody can have paid.
      if (payment.sessionId === null) return this.settlement.giveUp(batch.tx, payment);
      return false;
    });
  }
}
