import { shareOf } from '../billing/charges.js';
import type { Posting } from '../journal/posting.js';
import { monthEnd } from '../periods/months.js';
import type { SpreadTerms } from './spreads.sql.js';

/** What the first `count` instalments add up to. Rounding this, not each of them, makes the whole come out exact. */
export function amountAfter({ amount, months }: Pick<SpreadTerms, 'amount' | 'months'>, count: number): number {
  return shareOf(amount, count, months);
}

/** The instalments that are not posted, and are dated `through` or earlier. */
export function instalmentsDue(spread: SpreadTerms, through: string): Posting[] {
  const due: Posting[] = [];
  for (let n = spread.postedMonths; n < spread.months && monthEnd(spread.firstMonth, n) <= through; n++) {
    const amount = amountAfter(spread, n + 1) - amountAfter(spread, n);
    due.push({
      date: monthEnd(spread.firstMonth, n),
      currency: spread.currency,
      memo: `${spread.memo} (${n + 1}/${spread.months})`,
      source: { type: 'spread', id: spread.id },
      lines: [
        { accountId: spread.debitAccountId, debit: amount },
        { accountId: spread.creditAccountId, credit: amount },
      ],
    });
  }
  return due;
}
