import { BadCell } from './row-errors.js';

export const DECIMAL_MARKS = ['point', 'comma'] as const;
export type DecimalMark = (typeof DECIMAL_MARKS)[number];

// Thousands may be set apart by the other mark, a space or an apostrophe, and in the Indian way too.
const NUMBER: Record<DecimalMark, RegExp> = {
  point: /^(\d*|[1-9]\d{0,2}([,\s'’])(?:\d{2,3}\2)*\d{3})(?:\.(\d+))?$/,
  comma: /^(\d*|[1-9]\d{0,2}([.\s'’])(?:\d{3}\2)*\d{3})(?:,(\d+))?$/,
};

/** The decimal mark that this number can only be read with, if there is just one. */
export function markShownBy(text: string): DecimalMark | undefined {
  const bare = text.replace(/^[^\d.,]+|[^\d.,]+$/g, '');
  const isPoint = NUMBER.point.test(bare);
  if (isPoint === NUMBER.comma.test(bare)) return undefined;
  return isPoint ? 'point' : 'comma';
}

/** The number times ten to the power of `decimals`, which must be whole: nothing is rounded. */
export function readScaled(text: string, decimals: number, given?: DecimalMark): number {
  if (/^[-−(]|-$/.test(text)) throw new BadCell('must not be negative');
  if (/\de[+-]?\d+$/i.test(text)) throw new BadCell('has an exponent, and may have been rounded: write all its digits');
  const bare = text.replace(/^\+/, '');
  const marks = (given ? [given] : DECIMAL_MARKS).filter((mark) => bare !== '' && NUMBER[mark].test(bare));
  if (!marks[0]) throw new BadCell(given ? `is not a number with a decimal ${given}` : 'is not a number');
  if (marks.length > 1 && /[.,]/.test(bare)) {
    throw new BadCell('is ambiguous, as its mark may set off decimals or thousands: set decimal to point or comma');
  }
  const [, whole = '', , fraction = ''] = NUMBER[marks[0]].exec(bare)!;
  if (/[1-9]/.test(fraction.slice(decimals))) {
    throw new BadCell(decimals === 0 ? 'must be a whole number' : `must have at most ${decimals} decimals`);
  }
  return Number(whole.replace(/\D/g, '') + fraction.slice(0, decimals).padEnd(decimals, '0'));
}

/** A rate has no thousands, so either mark is a decimal one. */
export function readPercentage(text: string): number {
  const rate = readScaled(text.replace(/\s?%$/, ''), 4, text.includes(',') ? 'comma' : 'point') / 10 ** 4;
  if (rate > 0 && rate < 1 && !text.endsWith('%')) {
    throw new BadCell('is ambiguous, as it may be a fraction or a percentage: write it with a % sign');
  }
  return rate;
}

const signs = new Map<string, string[]>();

/** Drops the currency's own code or symbol. Another currency's stays, and makes the amount unreadable. */
export function withoutSign(text: string, currency: string): string {
  if (!signs.has(currency)) {
    const symbols = (['symbol', 'narrowSymbol'] as const).map((currencyDisplay) => {
      const parts = new Intl.NumberFormat('en', { style: 'currency', currency, currencyDisplay }).formatToParts(0);
      return parts.find(({ type }) => type === 'currency')!.value;
    });
    signs.set(currency, [currency, ...symbols]);
  }
  const sign = signs.get(currency)!.find((each) => text.startsWith(each) || text.endsWith(each));
  if (sign) return text.replace(sign, '').trim();
  if (/\p{Sc}/u.test(text)) throw new BadCell(`has a symbol that is not that of ${currency}`);
  return text;
}
