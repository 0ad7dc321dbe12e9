import { Refusal } from '#foundation';

const MAX_LISTED = 100;

export interface RowError {
  /** As a spreadsheet numbers it. */
  row: number;
  /** As the header spells it. */
  column: string;
  message: string;
}

/** A cell that cannot be read. The message continues the cell's value. */
export class BadCell extends Error {}

/** Counts every error of a file, and keeps the first ones. */
export class RowErrors {
  private readonly listed: RowError[] = [];
  count = 0;

  add(row: number, column: string, message: string): void {
    if (++this.count <= MAX_LISTED) this.listed.push({ row, column, message });
  }

  refuseIfAny(): void {
    const errors = this.listed.toSorted((a, b) => a.row - b.row);
    const [first] = errors;
    if (!first) return;
    const found = this.count === 1 ? 'an error' : `${this.count} errors`;
    throw new Refusal(
      400,
      `The file has ${found}, so nothing was imported. Row ${first.row}, ${first.column}: ${first.message}`,
      { errorCount: this.count, errors: errors.map((error) => ({ field: error.column, ...error })) },
    );
  }
}

export function quoted(text: string): string {
  return JSON.stringify(text.length > 40 ? `${text.slice(0, 40)}…` : text);
}
