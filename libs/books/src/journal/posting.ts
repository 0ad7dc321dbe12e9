import { InvalidInput, MAX_AMOUNT } from '#foundation';
import type { AccountName, Chart } from '../accounts/chart.js';

/** In minor units. A negative debit is a credit, and the other way round. */
export interface PostingLine extends AccountName {
  debit?: number;
  credit?: number;
}

export interface Posting {
  /** A local date, as `2027-01-31`. */
  date: string;
  currency: string;
  memo: string;
  /** The record that the entry is for. */
  source: { type: string; id: string };
  lines: readonly PostingLine[];
}

export interface Reversal {
  entryId: string;
  date: string;
  memo?: string;
}

/** A debit is positive. */
export interface SignedLine {
  accountId: string;
  amount: number;
}

export function codesIn(lines: readonly PostingLine[]): string[] {
  return lines.flatMap(({ account }) => account ?? []);
}

/** Leaves out lines of zero, and refuses the rest unless they balance. */
export function balancedLines(lines: readonly PostingLine[], chart: Chart): SignedLine[] {
  const signed = lines.map((line, n) => {
    const amount = (line.debit ?? 0) - (line.credit ?? 0);
    if (!Number.isInteger(amount) || Math.abs(amount) > MAX_AMOUNT) {
      throw new InvalidInput(`lines.${n}`, `must be a whole number of minor units, up to ${MAX_AMOUNT}`);
    }
    return { accountId: chart(line, `lines.${n}.account`), amount };
  });
  const excess = signed.reduce((sum, { amount }) => sum + BigInt(amount), 0n);
  if (excess !== 0n) {
    const difference = excess > 0n ? `debits exceed credits by ${excess}` : `credits exceed debits by ${-excess}`;
    throw new InvalidInput('lines', `must balance, but ${difference}`);
  }
  return signed.filter(({ amount }) => amount !== 0);
}
