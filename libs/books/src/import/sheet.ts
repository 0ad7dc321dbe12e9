import { setImmediate as nextTurn } from 'node:timers/promises';
import { isISO4217CurrencyCode } from 'class-validator';
import { chunks, Refusal } from '#foundation';
import { decimalsOf } from '../currencies.js';
import type { Line, NewSubscription } from '../subscriptions/subscription.js';
import { isHeader, Layout, noHeader, REQUIRED, type Column } from './columns.js';
import { orderShownBy, readDateTime, type DateOrder } from './dates.js';
import type { ImportOptions } from './import-options.js';
import { markShownBy, readPercentage, readScaled, withoutSign, type DecimalMark } from './numbers.js';
import { BadCell, quoted, RowErrors } from './row-errors.js';
import { readTable, type Row } from './table.js';
import { readInterval, readYesOrNo } from './words.js';

const ROWS_PER_TURN = 2000;
const MAX_LINES = 100;
const LINE_COLUMNS: Record<string, Column> = {
  description: 'description',
  quantity: 'quantity',
  unitAmount: 'unitPrice',
  taxRate: 'taxRate',
};

/** The rows that have one ref. */
export type Group = [Row, ...Row[]];

type Terms = Omit<NewSubscription, 'customer' | 'lines'> & { customerRef: string; customerName: string };

/** A file's rows as subscriptions. What cannot be read goes to `errors`. */
export class Sheet {
  readonly errors = new RowErrors();
  readonly groups: Group[] = [];
  private dateOrder?: DateOrder;
  private decimal?: DecimalMark;

  private constructor(
    private readonly layout: Layout,
    readonly rowCount: number,
  ) {}

  static async read(file: Uint8Array, options: ImportOptions): Promise<Sheet> {
    const table = await readTable(file, options.encoding ?? 'utf-8', isHeader);
    if (!table) throw noHeader();
    const sheet = new Sheet(new Layout(table.header, options.ignoreColumns), table.rows.length);
    if (table.rows.length === 0) throw new Refusal(400, 'The file has no rows under its header');
    await sheet.survey(table.rows, options);
    return sheet;
  }

  /** Groups the rows, and settles the spelling of dates and numbers where all that can be read in one way only agree. */
  private async survey(rows: Row[], options: ImportOptions): Promise<void> {
    const byRef = new Map<string, Group>();
    const [orders, marks] = [new Set<DateOrder | undefined>(), new Set<DecimalMark | undefined>()];
    for (const chunk of chunks(rows, ROWS_PER_TURN)) {
      for (const row of chunk) {
        const cell = (column: Column): string => this.layout.cell(row, column);
        orders.add(orderShownBy(cell('start'))).add(orderShownBy(cell('billFrom')));
        marks.add(markShownBy(cell('unitPrice'))).add(markShownBy(cell('taxRate')));
        const known = byRef.get(cell('ref'));
        if (known && cell('ref')) known.push(row);
        else {
          const group: Group = [row];
          byRef.set(cell('ref'), group);
          this.groups.push(group);
        }
      }
      await nextTurn();
    }
    this.dateOrder = options.dateOrder ?? onlyOne(orders);
    this.decimal = options.decimal ?? onlyOne(marks);
  }

  subscriptionOf(group: Group): NewSubscription | undefined {
    const errorsBefore = this.errors.count;
    if (group.length > MAX_LINES) this.reject(group[MAX_LINES]!, 'ref', `has more than ${MAX_LINES} rows`);
    else for (const row of group) this.checkShape(row);
    if (this.errors.count > errorsBefore) return undefined;

    const [first, ...later] = group;
    if (REQUIRED.filter((column) => this.layout.cell(first, column)).length < REQUIRED.length / 2) {
      this.errors.add(
        first.number,
        this.layout.titleOf('ref'),
        'starts a row that lacks most required cells. If it is a total or a note, remove it',
      );
      return undefined;
    }
    const terms = this.termsOf(first, true);
    for (const row of later) {
      for (const [column, value] of Object.entries(this.termsOf(row, false)) as [keyof Terms & Column, unknown][]) {
        if (value === undefined || value === terms[column] || this.errors.count > errorsBefore) continue;
        this.reject(row, column, `differs from row ${first.number}, which has the same ref`);
      }
    }
    const lines = group.map((row) => this.lineOf(row, terms.currency));
    if (this.errors.count === errorsBefore && later.length > 0) this.checkRepeats(group, lines);
    if (this.errors.count > errorsBefore) return undefined;
    const { customerRef, customerName, ...rest } = terms;
    return { ...rest, customer: { ref: customerRef, name: customerName }, lines };
  }

  /** Reports what is wrong with a field of a subscription, at the cell that it came from. */
  rejectField(group: Group, field: string, message: string): void {
    const [top = '', second = '', third = ''] = field.split('.');
    if (top === 'lines') this.reject(group[Number(second)] ?? group[0], LINE_COLUMNS[third] ?? 'unitPrice', message);
    else if (top === 'customer') this.reject(group[0], second === 'name' ? 'customerName' : 'customerRef', message);
    else this.reject(group[0], top as Column, message);
  }

  private checkShape(row: Row): void {
    const stray = this.layout.strayCell(row);
    if (stray) this.errors.add(row.number, stray.column, stray.message);
  }

  private checkRepeats(group: Group, lines: Line[]): void {
    const texts = lines.map((line) => JSON.stringify(line));
    for (const [index, text] of texts.entries()) {
      const earlier = texts.indexOf(text);
      if (earlier === index) continue;
      this.reject(group[index]!, 'ref', `repeats row ${group[earlier]!.number}: remove one, or raise the quantity`);
    }
  }

  /** A subscription's later rows may leave these cells empty. */
  private termsOf(row: Row, isFirst: boolean): Terms {
    const read = <Value>(column: Column, parse: (text: string) => Value): Value =>
      this.read(row, column, parse, isFirst && REQUIRED.includes(column));
    const days = (text: string): number => readScaled(text, 0, this.decimal);
    return {
      ref: read('ref', readRef),
      customerRef: read('customerRef', readRef),
      customerName: read('customerName', String),
      currency: read('currency', readCurrency),
      interval: read('interval', readInterval),
      start: read('start', (text) => readDateTime(text, this.dateOrder)),
      timeZone: read('timeZone', String),
      billFrom: read('billFrom', (text) => readDateTime(text, this.dateOrder).slice(0, 'YYYY-MM-DD'.length)),
      billing: read('billing', (text) => text.toLowerCase().replace(/^in /, '') as Terms['billing']),
      autoIssue: read('autoIssue', readYesOrNo),
      paymentTermsDays: read('paymentTermsDays', (text) => days(text.replace(/^net\s*|\s*days?$/gi, ''))),
      trialDays: read('trialDays', days),
    };
  }

  private lineOf(row: Row, currency: string | undefined): Line {
    const { decimal } = this;
    const price = (text: string): number =>
      currency ? readScaled(withoutSign(text, currency), decimalsOf(currency), decimal) : 0;
    return {
      description: this.read(row, 'description', String, true),
      quantity: this.read(row, 'quantity', (text) => readScaled(text, 0, decimal), false) ?? 1,
      unitAmount: this.read(row, 'unitPrice', price, true),
      taxRate: this.read(row, 'taxRate', readPercentage, false),
    };
  }

  /** An empty or a bad cell gives undefined. */
  private read<Value>(row: Row, column: Column, parse: (text: string) => Value, isRequired: boolean): Value {
    const text = this.layout.cell(row, column);
    try {
      if (text !== '') return parse(text);
      if (isRequired) this.reject(row, column, 'is required');
    } catch (error) {
      if (!(error instanceof BadCell)) throw error;
      this.reject(row, column, error.message);
    }
    return undefined as Value;
  }

  private reject(row: Row, column: Column, message: string): void {
    const text = this.layout.cell(row, column);
    this.errors.add(row.number, this.layout.titleOf(column), text ? `${quoted(text)} ${message}` : message);
  }
}

function onlyOne<Value>(seen: Set<Value | undefined>): Value | undefined {
  seen.delete(undefined);
  return seen.size === 1 ? [...seen][0] : undefined;
}

function readRef(text: string): string {
  if (/^\d([.,]\d+)?E\+\d+$/.test(text)) throw new BadCell('was rounded by a spreadsheet: format the column as text');
  return text;
}

function readCurrency(text: string): string {
  const currency = text.toUpperCase();
  if (!isISO4217CurrencyCode(currency)) throw new BadCell('must be an ISO 4217 code, such as EUR');
  return currency;
}
