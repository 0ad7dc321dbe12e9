import { Refusal, suggest } from '#foundation';
import { quoted, RowErrors } from './row-errors.js';
import type { Row } from './table.js';

/** Each column, and the other headers that it goes by. */
const COLUMNS = {
  ref: ['reference', 'subscriptionRef', 'subscriptionId', 'subscription'],
  customerRef: ['customerId', 'customerReference', 'customerNumber'],
  customerName: ['customer'],
  currency: [],
  description: [],
  quantity: ['qty'],
  unitPrice: ['price'],
  taxRate: [],
  interval: ['frequency'],
  start: ['startDate'],
  timeZone: [],
  billFrom: [],
  billing: [],
  autoIssue: [],
  paymentTermsDays: ['paymentTerms'],
  trialDays: [],
};

export type Column = keyof typeof COLUMNS;

const NAMES = Object.keys(COLUMNS) as Column[];
export const REQUIRED: Column[] = [
  'ref',
  'customerRef',
  'customerName',
  'currency',
  'description',
  'unitPrice',
  'interval',
  'start',
];
const FREE_TEXT: Column[] = ['ref', 'customerRef', 'customerName', 'description'];
const REMARKS = /^(note|remark|comment)s?$/;
const FEWEST_IN_A_HEADER = 4;

const folded = (header: string): string => header.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
const BY_HEADER = new Map(NAMES.flatMap((name) => [name, ...COLUMNS[name]].map((header) => [folded(header), name])));

export function isHeader(cells: string[]): boolean {
  return cells.filter((cell) => BY_HEADER.has(folded(cell))).length >= FEWEST_IN_A_HEADER;
}

export function noHeader(): Refusal {
  return new Refusal(
    400,
    `The file has no header near its top. It must be CSV, with the columns ${REQUIRED.join(', ')}`,
  );
}

/** Where each column stands in one file. */
export class Layout {
  private readonly places = new Map<Column, number>();

  /** An unknown column is refused, since it may be a misspelt one whose values would be lost. */
  constructor(
    private readonly header: Row,
    ignoreColumns = '',
  ) {
    const ignored = ignoreColumns.split(',').filter(Boolean).map(folded);
    const errors = new RowErrors();
    for (const [place, title] of header.cells.entries()) {
      if (title === '' || REMARKS.test(folded(title)) || ignored.includes(folded(title))) continue;
      const column = BY_HEADER.get(folded(title));
      if (!column)
        errors.add(header.number, title, `is not known${hintFor(title)} To leave it unread, set ignoreColumns`);
      else if (this.places.has(column)) errors.add(header.number, title, `is a second column for ${column}`);
      else this.places.set(column, place);
    }
    for (const column of REQUIRED)
      if (!this.places.has(column)) errors.add(header.number, column, 'is a required column');
    errors.refuseIfAny();
  }

  cell(row: Row, column: Column): string {
    const place = this.places.get(column);
    const text = place === undefined ? '' : (row.cells[place] ?? '');
    // Full-width digits and no-break spaces become plain ones, except in the user's own words.
    return FREE_TEXT.includes(column) ? text : text.normalize('NFKC');
  }

  titleOf(column: Column): string {
    return this.header.cells[this.places.get(column) ?? -1] ?? column;
  }

  /** A value under no header shows that the row's cells have slipped. */
  strayCell({ cells }: Row): { column: string; message: string } | undefined {
    const place = cells.findIndex((cell, index) => cell !== '' && !this.header.cells[index]);
    if (place < 0) return undefined;
    const message = `${quoted(cells[place]!)} has no header above it. A cell that holds the separator needs quotes`;
    return { column: `column ${place + 1}`, message };
  }
}

function hintFor(title: string): string {
  if (folded(title) === 'unitamount') return '; give unitPrice, in whole currency units such as 19.99.';
  return suggest(title, NAMES).replace(/[^?]$/, '$&.');
}
