import type { StockMove } from './products/stock.sql.js';

/** A legal change, and the event that it appends to the ledger. One with nothing in `from` makes the record. */
export interface StateChange<State extends string = string> {
  from: readonly State[];
  to: State;
  event: string;
}

export const CHECKOUT_STATES = ['open', 'completed', 'expired', 'cancelled'] as const;
export type CheckoutState = (typeof CHECKOUT_STATES)[number];

export const CHECKOUT_CHANGES = {
  open: { from: [], to: 'open', event: 'checkout.opened', stock: 'reserve' },
  complete: { from: ['open'], to: 'completed', event: 'checkout.completed', stock: 'sell' },
  expire: { from: ['open'], to: 'expired', event: 'checkout.expired', stock: 'release' },
  cancel: { from: ['open'], to: 'cancelled', event: 'checkout.cancelled', stock: 'release' },
} as const satisfies Record<string, StateChange<CheckoutState> & { stock: StockMove }>;

export const PAYMENT_STATES = ['pending', 'expired', 'accepted', 'refund_owed', 'refunded'] as const;
export type PaymentState = (typeof PAYMENT_STATES)[number];

// Money counts even if it comes after its payment was given up.
export const PAYMENT_CHANGES = {
  start: { from: [], to: 'pending', event: 'payment.started' },
  expire: { from: ['pending'], to: 'expired', event: 'payment.expired' },
  accept: { from: ['pending', 'expired'], to: 'accepted', event: 'payment.accepted' },
  owe: { from: ['pending', 'expired', 'accepted'], to: 'refund_owed', event: 'payment.refund-owed' },
  refund: { from: ['refund_owed'], to: 'refunded', event: 'payment.refunded' },
} as const satisfies Record<string, StateChange<PaymentState>>;

export const ORDER_STATES = ['paid', 'fulfilled', 'cancelled', 'refunded'] as const;
export type OrderState = (typeof ORDER_STATES)[number];

export const ORDER_CHANGES = {
  place: { from: [], to: 'paid', event: 'order.paid' },
  fulfil: { from: ['paid'], to: 'fulfilled', event: 'order.fulfilled' },
  cancel: { from: ['paid', 'fulfilled'], to: 'cancelled', event: 'order.cancelled' },
  refund: { from: ['cancelled'], to: 'refunded', event: 'order.refunded' },
} as const satisfies Record<string, StateChange<OrderState>>;

export const ENTITLEMENT_STATES = ['active', 'expired', 'revoked'] as const;
export type EntitlementState = (typeof ENTITLEMENT_STATES)[number];

export const ENTITLEMENT_CHANGES = {
  grant: { from: ['expired', 'revoked'], to: 'active', event: 'entitlement.granted' },
  extend: { from: ['active'], to: 'active', event: 'entitlement.extended' },
  shorten: { from: ['active'], to: 'active', event: 'entitlement.shortened' },
  announce: { from: ['active'], to: 'active', event: 'entitlement.expiring' },
  expire: { from: ['active'], to: 'expired', event: 'entitlement.expired' },
  revoke: { from: ['active'], to: 'revoked', event: 'entitlement.revoked' },
} as const satisfies Record<string, StateChange<EntitlementState>>;

export function isLegal({ from }: StateChange, state: string): boolean {
  return from.includes(state);
}

/** Answers with the state after the change. */
export function requireLegal<State extends string>(change: StateChange<State>, state: State): State {
  if (!isLegal(change, state)) throw new Error(`${change.event} cannot happen to a record that is ${state}`);
  return change.to;
}
