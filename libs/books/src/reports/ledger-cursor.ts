import { InvalidInput, isId } from '#foundation';
import { isDay } from '../journal/fields.js';
import type { Place } from './reports.sql.js';

/** Carries the balance, so that a late page costs no more than the first. */
export interface LedgerCursor extends Place {
  balance: bigint;
}

export function toCursor({ date, entryId, position, balance }: LedgerCursor): string {
  return [date, entryId, position, balance].join('_');
}

export function fromCursor(cursor: string): LedgerCursor {
  const [, date, entryId, position, balance] = /^(.{10})_(.{36})_(\d{1,4})_(-?\d{1,40})$/.exec(cursor) ?? [];
  if (!isDay(date) || !isId(entryId)) throw new InvalidInput('cursor', 'is not a cursor of this list');
  return { date, entryId, position: Number(position), balance: BigInt(balance!) };
}
