import { stringify } from 'csv-stringify/sync';
import { decimalsOf } from '../currencies.js';

/** A bigint is an amount in minor units. */
export type Cell = string | bigint | null;

/** The byte-order mark has spreadsheets read the file as UTF-8. */
export function csvHeader(columns: string[]): string {
  return stringify([columns], { bom: true, record_delimiter: 'windows' });
}

/** Writes amounts with their currency's decimals, and keeps text that starts like a formula from being one. */
export function csvRows(rows: Cell[][], currency: string): string {
  const decimals = decimalsOf(currency);
  return stringify(rows, {
    record_delimiter: 'windows',
    escape_formulas: true,
    // Some spreadsheets split at these too, and what follows one could be a formula.
    quoted_match: /[;\t\r\n]/,
    cast: { bigint: (amount) => withDecimals(amount, decimals) },
  });
}

function withDecimals(amount: bigint, decimals: number): string {
  if (decimals === 0) return String(amount);
  const digits = String(amount < 0n ? -amount : amount).padStart(decimals + 1, '0');
  return `${amount < 0n ? '-' : ''}${digits.slice(0, -decimals)}.${digits.slice(-decimals)}`;
}
