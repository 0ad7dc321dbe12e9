import { Injectable, SetMetadata } from '@nestjs/common';
import type { EntityManager } from 'typeorm';

export const PROVIDER_METADATA = 'tickwork:payment-provider';

/** Registers a Nest provider, of any module, that implements `PaymentProvider`. */
export function ProvidesPayments(name: string): ClassDecorator {
  return (target) => {
    Injectable()(target);
    SetMetadata(PROVIDER_METADATA, name)(target);
  };
}

export interface PaymentProvider {
  /**
   * Reads the settings of the transaction's workspace, and answers with nothing if it has none. It only reads, and
   * never calls out. The account is used after the transaction has ended, so it must not keep `tx`.
   */
  account(tx: EntityManager): Promise<ProviderAccount | undefined>;
}

/**
 * One workspace's account with a provider. Each call may be repeated, and ends when its `signal` aborts. It throws
 * `ProviderRefused` for a definite no, and `ProviderDown` when the outcome is unknown. Any other error is a fault of ours.
 */
export interface ProviderAccount {
  /** A repeat has the same request, so `paymentId` can be the idempotency key. */
  createSession(request: SessionRequest, signal: AbortSignal): Promise<Session & { url: string }>;
  lookUpSession(sessionId: string, signal: AbortSignal): Promise<Session>;
  /** Answers with the session as it stands afterwards. One that was no longer open is not an error. */
  expireSession(sessionId: string, signal: AbortSignal): Promise<Session>;
  /** Gives all of the payment back. Called only when `findRefund` has found nothing. */
  refund(request: RefundRequest, signal: AbortSignal): Promise<Refund>;
  /** The refund of the whole payment, whoever asked for it. A failed one is the answer only if there is no other. */
  findRefund(request: RefundRequest, signal: AbortSignal): Promise<Refund | undefined>;
}

export interface SessionRequest {
  paymentId: string;
  checkoutId: string;
  customerRef: string;
  items: { name: string; quantity: number; unitAmount: number }[];
  /** In ISO 4217 minor units, as every amount here is. */
  amount: number;
  /** In upper case, as every currency here is. */
  currency: string;
  successUrl: string;
  cancelUrl?: string;
  /** When the payment was first started. */
  startedAt: Date;
  /** The checkout's. A provider may bend it to its own limits, since the sweep expires the session in any case. */
  expiresAt: Date;
}

export interface Session {
  id: string;
  /** `processing`: the customer has finished, and the money is on its way. `expired`: over, with no money taken. */
  state: 'open' | 'processing' | 'paid' | 'expired';
  amount: number;
  currency: string;
  /** The provider's name for the money taken, once it is `paid`. A session with nothing to pay may have none. */
  reference?: string;
}

export interface RefundRequest {
  paymentId: string;
  sessionId: string;
  /** The paid session's `reference`, or else its id. */
  reference: string;
  amount: number;
  currency: string;
}

export interface Refund {
  id: string;
  /** A `pending` one is looked up again. A `failed` one is left to a person, with a notice. */
  state: 'pending' | 'succeeded' | 'failed';
}

/** What a provider has told us, once its signature has been verified. */
export interface ProviderNotification {
  /** The provider's id of this message, which a repeat shares. */
  id: string;
  session: Session;
}

/**
 * No usable answer: a timeout, a lost connection, a server error, a rate limit, or credentials that are turned down.
 * The work waits and is tried again. The message is shown in notices, so it holds no secret.
 */
export class ProviderDown extends Error {
  override readonly name = 'ProviderDown';
}

/** The provider understood this one request and said no. The message is shown to the workspace. */
export class ProviderRefused extends Error {
  override readonly name = 'ProviderRefused';
}
