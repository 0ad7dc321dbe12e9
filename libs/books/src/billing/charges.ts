import { DAY } from '#foundation';
import type { InvoiceLine } from '../invoices/invoice.js';
import type { Plan } from './agreement.js';
import type { Period } from './periods.js';

const MILLIONTHS_PER_PERCENT = 10_000;

/** `amount × part / whole`, exactly, to the nearest minor unit. A half goes away from zero. */
export function shareOf(amount: number, part: number, whole: number): number {
  if (part === whole) return amount;
  const product = BigInt(amount) * BigInt(part);
  const half = product < 0n ? -BigInt(whole) : BigInt(whole);
  return Number((2n * product + half) / (2n * BigInt(whole)));
}

/** Tax is worked out once for each rate, on the sum of its lines. */
export function totalsOf(lines: { amount: number; taxRate?: number }[]): { tax: number; total: number } {
  const netByRate = new Map<number, number>();
  for (const { amount, taxRate = 0 } of lines) netByRate.set(taxRate, (netByRate.get(taxRate) ?? 0) + amount);
  let [tax, net] = [0, 0];
  for (const [rate, amount] of netByRate) {
    net += amount;
    tax += shareOf(amount, Math.round(rate * MILLIONTHS_PER_PERCENT), 1_000_000);
  }
  return { tax, total: net + tax };
}

/** What the plan charges for a period's days from `from` on. Running totals are rounded, so parts add up to the whole. */
export function chargesFor(plan: Plan, period: Period, from = period.start): InvoiceLine[] {
  const turns = [
    ...plan.terms.map((terms) => terms.from),
    ...plan.pauses.flatMap((pause) => [pause.from, pause.until]),
  ];
  const inside = [...turns, plan.endsOn].filter((day): day is string => !!day && day > from && day < period.end);
  const starts = [from, ...new Set(inside.sort())];
  const daysUntil = (day: string): number => (Date.parse(day) - Date.parse(period.start)) / DAY;
  const days = daysUntil(period.end);

  return starts.flatMap((periodStart, index) => {
    if (!isServed(plan, periodStart)) return [];
    const periodEnd = starts[index + 1] ?? period.end;
    const lines = plan.terms.findLast((terms) => terms.from <= periodStart)?.lines ?? [];
    return lines.map((line) => {
      const through = (day: string): number => shareOf(line.quantity * line.unitAmount, daysUntil(day), days);
      return { ...line, periodStart, periodEnd, amount: through(periodEnd) - through(periodStart) };
    });
  });
}

/** Takes back what was billed, and charges what is owed instead. Lines that are in both are left out. */
export function corrections(billed: InvoiceLine[], owed: InvoiceLine[]): InvoiceLine[] {
  const keyOf = (line: InvoiceLine): string =>
    JSON.stringify([line.description, line.quantity, line.unitAmount, line.taxRate, line.periodStart, line.periodEnd]);
  const added = owed.map((line) => ({ line, key: keyOf(line) }));
  const takenBack = billed.flatMap((line) => {
    const key = keyOf(line);
    const same = added.findIndex((other) => other.key === key);
    if (same < 0) return [{ ...line, amount: 0 - line.amount }];
    added.splice(same, 1);
    return [];
  });
  return [...takenBack, ...added.map(({ line }) => line)];
}

function isServed({ pauses, endsOn }: Plan, day: string): boolean {
  return !(endsOn && endsOn <= day) && !pauses.some(({ from, until }) => from <= day && (!until || day < until));
}
