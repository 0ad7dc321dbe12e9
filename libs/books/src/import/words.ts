import { BadCell } from './row-errors.js';

const INTERVALS = new Map(
  Object.entries({
    ...{ daily: 'P1D', weekly: 'P1W', fortnightly: 'P2W', monthly: 'P1M', quarter: 'P3M', quarterly: 'P3M' },
    ...{ 'half-yearly': 'P6M', yearly: 'P1Y', annual: 'P1Y', annually: 'P1Y' },
  }),
);

export function readInterval(text: string): string {
  if (/^P\d/i.test(text)) return text.toUpperCase();
  const [, count = '1', unit] = /^(?:every\s+)?(?:(\d+)\s*)?(day|week|month|year)s?$/i.exec(text) ?? [];
  const interval = unit ? `P${count}${unit[0]!.toUpperCase()}` : INTERVALS.get(text.toLowerCase());
  if (!interval) throw new BadCell('is not an interval such as monthly, yearly, 2 weeks or P1M');
  return interval;
}

export function readYesOrNo(text: string): boolean {
  if (/^(y|yes|true|1)$/i.test(text)) return true;
  if (/^(n|no|false|0)$/i.test(text)) return false;
  throw new BadCell('must be yes or no');
}
