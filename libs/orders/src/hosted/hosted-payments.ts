import { Injectable } from '@nestjs/common';
import { Doors } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import { Clock, Conflict, InvalidInput, MINUTE, Refusal } from '#foundation';
import type { Checkout } from '../checkouts/checkout.js';
import { Checkouts, standingOf } from '../checkouts/checkouts.js';
import type { Order } from '../orders/order.js';
import { PaymentChanges } from '../payments/payment-changes.js';
import type { Payment } from '../payments/payment.js';
import { Payments } from '../payments/payments.js';
import { pendingPaymentOf, readStoredPayments, storeSession, type StoredPayment } from '../payments/payments.sql.js';
import { readProducts } from '../products/products.sql.js';
import { hasEnded } from '../providers/inbox.sql.js';
import {
  ProviderDown,
  ProviderRefused,
  type ProviderAccount,
  type Session,
  type SessionRequest,
} from '../providers/payment-provider.js';
import { Providers, withinDeadline } from '../providers/providers.js';
import type { NewHostedPayment } from './hosted-payment.js';
import { Settlement } from './settlement.js';

const FIRST_INQUIRY = MINUTE;

/** Payments on a provider's page. These calls open their own transactions, and hold none while they wait for it. */
@Injectable()
export class HostedPayments {
  constructor(
    private readonly doors: Doors,
    private readonly providers: Providers,
    private readonly checkouts: Checkouts,
    private readonly payments: Payments,
    private readonly changes: PaymentChanges,
    private readonly settlement: Settlement,
    private readonly clock: Clock,
  ) {}

  /** While a payment is pending, a repeat answers with it. Its link is given out only after its session is stored. */
  async start(workspaceId: string, checkoutId: string, input: NewHostedPayment): Promise<Payment> {
    const { checkout, payment, account } = await this.doors.workspace(workspaceId, (tx) =>
      this.begin(tx, checkoutId, input),
    );
    if (payment.sessionId === null) {
      const session = await withinDeadline((signal) =>
        account.createSession(requestOf(checkout, payment), signal),
      ).catch(async (error: unknown) => {
        if (error instanceof ProviderRefused)
          await this.doors.workspace(workspaceId, (tx) => this.withdraw(tx, payment.id));
        throw refusalFor(error, payment.provider);
      });
      await this.doors.workspace(workspaceId, (tx) => storeSession(tx, payment.id, session));
      // After that commit, so that no notification falls between the two.
      const [stored] = await this.doors.workspace(workspaceId, (tx) => readStoredPayments(tx, [payment.id]));
      if (stored?.notified || hasEnded(session)) await this.settlement.carryThrough(workspaceId, payment.id, session);
    }
    const started = await this.doors.workspace(workspaceId, (tx) => this.payments.get(tx, payment.id));
    if (started.state === 'expired')
      throw new Conflict('This payment expired while it was being started. Start another.');
    return started;
  }

  /** For a customer who is back from the provider's page: asks the provider now, rather than waiting for its webhook. */
  async complete(workspaceId: string, checkoutId: string): Promise<Order> {
    const { payment, account } = await this.doors.workspace(workspaceId, async (tx) => {
      const checkout = await this.checkouts.get(tx, checkoutId);
      const pending = checkout.payment === 'pending' ? await pendingPaymentOf(tx, checkout.id) : undefined;
      return { payment: pending, account: pending && (await this.providers.accountOrFailure(tx, pending.provider)) };
    });
    let failure: unknown;
    if (payment?.sessionId && account) {
      const { sessionId, notified } = payment;
      const lookUp = async (signal: AbortSignal): Promise<Session> =>
        notified ?? account().lookUpSession(sessionId, signal);
      const session = await withinDeadline(lookUp).catch(
        (error: unknown) => void (failure = refusalFor(error, payment.provider)),
      );
      const order = await this.settlement.carryThrough(workspaceId, payment.id, session);
      if (order) return order;
    }
    const order = await this.settlement.finish(workspaceId, checkoutId);
    if (order) return order;
    if (failure instanceof Error) throw failure;
    const { state, payment: progress } = await this.doors.workspace(workspaceId, (tx) =>
      this.checkouts.get(tx, checkoutId),
    );
    const message =
      state === 'open' ? 'This checkout has not been paid yet' : `This checkout is ${state}, so it has no order`;
    throw new Conflict(message, { state, payment: progress });
  }

  private async begin(
    tx: EntityManager,
    checkoutId: string,
    { provider, successUrl, cancelUrl }: NewHostedPayment,
  ): Promise<{ checkout: Checkout; payment: StoredPayment; account: ProviderAccount }> {
    const checkout = await this.checkouts.get(tx, checkoutId, { lock: true });
    const account = await this.accountFor(tx, provider);
    const now = this.clock.now();
    if (standingOf(checkout) !== 'open')
      throw new Conflict(`This checkout is ${standingOf(checkout)}, so it cannot be paid`);
    if (checkout.expiresAt <= now) throw new Conflict(`This checkout's time is up, so it cannot be paid`);

    const pending = await pendingPaymentOf(tx, checkout.id);
    if (pending) {
      const earlier = pending.sessionRequest;
      const isRepeat =
        pending.provider === provider &&
        earlier?.successUrl === successUrl &&
        earlier.cancelUrl === (cancelUrl ?? undefined);
      if (isRepeat) return { checkout, payment: pending, account };
      if (pending.sessionId !== null) {
        throw new Conflict('This checkout has a pending payment with another provider or other URLs', {
          paymentId: pending.id,
        });
      }
      await this.settlement.giveUp(tx, pending);
    }
    const products = await readProducts(
      tx,
      checkout.items.map(({ productId }) => productId),
    );
    const items = checkout.items.map(({ productId, quantity, unitAmount }) => {
      return { name: products.find(({ id }) => id === productId)!.name, quantity, unitAmount };
    });
    const payment = await this.changes.start(tx, checkout, {
      provider,
      sessionRequest: { items, successUrl, cancelUrl: cancelUrl ?? undefined },
      askAt: new Date(Math.min(now.getTime() + FIRST_INQUIRY, checkout.expiresAt.getTime())),
    });
    return { checkout, payment, account };
  }

  private async accountFor(tx: EntityManager, provider: string): Promise<ProviderAccount> {
    const names = this.providers.names();
    if (!names.includes(provider))
      throw new InvalidInput('provider', `must be one of the hosted providers: ${names.join(', ')}`);
    const account = await this.providers.account(tx, provider).catch((error: unknown) => {
      throw refusalFor(error, provider);
    });
    if (!account) throw new Conflict(`${provider} is not set up for this workspace`);
    return account;
  }

  private async withdraw(tx: EntityManager, paymentId: string): Promise<void> {
    const payment = await this.changes.lock(tx, paymentId);
    if (payment.sessionId === null) await this.settlement.giveUp(tx, payment);
  }
}

function requestOf({ id: checkoutId, customerRef, expiresAt }: Checkout, payment: StoredPayment): SessionRequest {
  const { id: paymentId, amount, currency, createdAt: startedAt, sessionRequest } = payment;
  const { items, successUrl, cancelUrl } = sessionRequest!;
  const lines = items.map(({ name, quantity, unitAmount }) => ({ name, quantity, unitAmount }));
  return {
    paymentId,
    checkoutId,
    customerRef,
    items: lines,
    amount,
    currency,
    successUrl,
    cancelUrl,
    startedAt,
    expiresAt,
  };
}

function refusalFor(error: unknown, provider: string): unknown {
  if (error instanceof ProviderDown)
    return new Refusal(503, `${provider} gave no usable answer (${error.message}). Try again.`);
  if (error instanceof ProviderRefused) return new Refusal(422, `${provider} refused: ${error.message}`);
  return error;
}
