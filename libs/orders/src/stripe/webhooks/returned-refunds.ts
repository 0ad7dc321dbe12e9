import { Injectable } from '@nestjs/common';
import type Stripe from 'stripe';
import { Notices } from 'tickwork/scheduling';
import { Doors } from 'tickwork/tenancy';
import { NotFound, Refusal, SECOND } from '#foundation';
import { Payments } from '../../payments/payments.js';
import { ProviderDown } from '../../providers/payment-provider.js';
import { toRefund, wholeRefund } from '../api/refund-state.js';
import type { StoredSettings } from '../settings/stripe-settings.sql.js';
import { STRIPE, StripeProvider } from '../stripe-provider.js';

/** A bank can return a refund weeks after it succeeded, when no sweep looks at its payment any more. */
@Injectable()
export class ReturnedRefunds {
  constructor(
    private readonly doors: Doors,
    private readonly provider: StripeProvider,
    private readonly payments: Payments,
    private readonly notices: Notices,
  ) {}

  /** Events come in any order, so this one only prompts a look at how the refunds stand now. */
  async review(stored: StoredSettings, told: Stripe.Refund): Promise<void> {
    const { workspaceId } = stored;
    const isOurs = (refund: Stripe.Refund): boolean => refund.metadata?.tickwork_workspace === workspaceId;
    const intent = told.payment_intent;
    if (typeof intent !== 'string' || toRefund(told).state !== (isOurs(told) ? 'failed' : 'succeeded')) return;

    const refunds = await this.listRefunds(stored, intent);
    const returned = refunds.find((refund) => isOurs(refund) && toRefund(refund).state === 'failed');
    const paymentId = returned?.metadata?.tickwork_payment;
    if (!returned || !paymentId) return;
    const isMadeGood = wholeRefund(refunds.slice(0, refunds.indexOf(returned)), returned.amount)?.state === 'succeeded';

    const cause = { kind: 'refund-returned', subject: STRIPE, ref: paymentId };
    const message = `Stripe's refund ${returned.id} of payment ${paymentId} failed after it was recorded as made. Refund ${intent} again.`;
    await this.doors.workspace(workspaceId, async (tx) => {
      if (isMadeGood) return this.notices.clear(tx, cause);
      const payment = await this.payments.get(tx, paymentId).catch((error: unknown) => {
        if (!(error instanceof NotFound)) throw error;
      });
      // In any other state, the sweep still follows the refund.
      if (payment?.state === 'refunded') await this.notices.raise(tx, { ...cause, message });
    });
  }

  private async listRefunds(stored: StoredSettings, intent: string): Promise<Stripe.Refund[]> {
    try {
      return await this.provider.accountOf(stored).listRefunds(intent, AbortSignal.timeout(10 * SECOND));
    } catch (error) {
      throw error instanceof ProviderDown ? new Refusal(503, error.message) : error;
    }
  }
}
