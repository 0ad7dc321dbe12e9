const TYPE = /^[A-Za-z0-9][\w.:-]{0,199}$/;

/** The first words of the modules' own event types, which a reader can therefore trust. */
export const RESERVED_SUBJECTS = [
  'accounting-period',
  'checkout',
  'entitlement',
  'invoice',
  'journal-entry',
  'ledger-account',
  'object-type',
  'order',
  'payment',
  'product',
  'record',
  'recurring-entry',
  'spread',
  'subscription',
  'tickwork',
];

export function isEventType(value: unknown): value is string {
  return typeof value === 'string' && TYPE.test(value);
}

export function isReserved(type: string): boolean {
  return RESERVED_SUBJECTS.some((subject) => type.toLowerCase().startsWith(`${subject}.`));
}

/** A type, a prefix such as `checkout.*`, or `*`. */
export function isTypePattern(value: unknown): boolean {
  return typeof value === 'string' && (value === '*' || isEventType(value.replace(/\.\*$/, '')));
}
