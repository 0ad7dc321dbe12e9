import { finished } from 'node:stream/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { CsvError, parse, type Options } from 'csv-parse';
import { parse as parseAtOnce } from 'csv-parse/sync';
import { Refusal } from '#foundation';

const MAX_ROWS = 200_000;
/** A whole sheet, as some programs save every row of it. */
const MAX_ROWS_WITH_EMPTY = 2 ** 20;
const MAX_ROWS_ABOVE_HEADER = 50;
const MAX_ROW_LENGTH = 8192;
const SLICE = 32_768;
const DELIMITERS = [',', ';', '\t', '|'];
const LENIENT: Options = { record_delimiter: ['\r\n', '\n', '\r'], relax_column_count: true, relax_quotes: true };

export interface Row {
  /** As a spreadsheet numbers it. */
  number: number;
  cells: string[];
}

export interface Table {
  header: Row;
  rows: Row[];
}

/** Reads the rows under the header, a slice at a time so that other requests are served meanwhile. */
export async function readTable(
  file: Uint8Array,
  encoding: string,
  isHeader: (cells: string[]) => boolean,
): Promise<Table | undefined> {
  const [top = ''] = decode(file, encoding);
  const layout = findHeader(top, isHeader);
  if (!layout) return undefined;

  const { header, delimiter } = layout;
  const rows: Row[] = [];
  let number = 0;
  const refuseIfTooMany = (): void => {
    if (rows.length <= MAX_ROWS && number <= MAX_ROWS_WITH_EMPTY) return;
    throw new Refusal(413, `The file must have at most ${MAX_ROWS} rows: split it`);
  };
  const parser = parse({ ...LENIENT, delimiter, ltrim: true });
  parser.on('data', (record: string[]) => {
    const cells = record.map((cell) => cell.trim());
    // Files that were joined together repeat their header.
    const isRepeat = cells.every((cell, index) => cell === header.cells[index]);
    if (++number > header.number && !isRepeat && cells.some(Boolean))
      rows.push({ number, cells: cells.slice(0, cells.findLastIndex(Boolean) + 1) });
  });
  const ending = finished(parser).catch((error: unknown) => error);
  const openQuote = 'has a quote that is never closed';
  for (const text of decode(file, encoding)) {
    const before = number;
    parser.write(text);
    await nextTurn();
    refuseIfTooMany();
    // A whole slice in which no row ends.
    if (number === before && text.length >= MAX_ROW_LENGTH) {
      throw new Refusal(400, `Row ${number + 1} is longer than ${MAX_ROW_LENGTH} characters, or ${openQuote}`);
    }
  }
  parser.end();
  const error = await ending;
  refuseIfTooMany();
  if (error instanceof CsvError) throw new Refusal(400, `Row ${number + 1} ${openQuote}`);
  if (error) throw error;
  return { header, rows };
}

function* decode(file: Uint8Array, encoding: string): Generator<string> {
  try {
    const decoder = new TextDecoder(encoding, { fatal: true });
    for (let at = 0; at < file.length; at += SLICE)
      yield decoder.decode(file.subarray(at, at + SLICE), { stream: true });
    yield decoder.decode();
  } catch {
    throw new Refusal(
      400,
      `The file is not ${encoding} text: save it as "CSV UTF-8", or set encoding, such as windows-1252 or utf-16le`,
    );
  }
}

function findHeader(
  top: string,
  isHeader: (cells: string[]) => boolean,
): { header: Row; delimiter: string } | undefined {
  for (const delimiter of DELIMITERS) {
    const options = {
      ...LENIENT,
      delimiter,
      ltrim: true,
      to: MAX_ROWS_ABOVE_HEADER + 1,
      skip_records_with_error: true,
    };
    const records = parseAtOnce(top, options).map((cells) => cells.map((cell) => cell.trim()));
    const index = records.findIndex(isHeader);
    if (index >= 0) return { delimiter, header: { number: index + 1, cells: records[index]! } };
  }
  return undefined;
}
