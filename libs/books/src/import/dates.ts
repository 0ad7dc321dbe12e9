import { BadCell } from './row-errors.js';

export const DATE_ORDERS = ['dmy', 'mdy'] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const WITH_TIME = /^(.+?)(?:(?:t|,? )(\d\d?):(\d\d)(?::(\d\d)(?:\.0+)?)? ?([ap]m)?)?$/;
const YEAR_FIRST = /^(\d{4})(?:[-/.](\d\d?)[-/.](\d\d?)|(\d\d)(\d\d))$/;
const YEAR_LAST = /^(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)$/;
const DAY_THEN_NAME = /^(?<day>\d\d?)(?:st|nd|rd|th|\.)?[- /]?(?<name>[a-z]{3,})\.?,?[- /]?(?<year>\d{4}|\d\d)$/;
const NAME_THEN_DAY = /^(?<name>[a-z]{3,})\.?[- ](?<day>\d\d?)(?:st|nd|rd|th)?,?[- ](?<year>\d{4}|\d\d)$/;

const twoDigits = (part: string | number): string => String(part).padStart(2, '0');
const partsOf = (text: string): (string | undefined)[] => WITH_TIME.exec(text.toLowerCase().replace(/\s+/g, ' ')) ?? [];

/** The order that this date can only be read in, if there is just one. */
export function orderShownBy(text: string): DateOrder | undefined {
  const [, first, second, year] = YEAR_LAST.exec(partsOf(text)[1] ?? '') ?? [];
  if (year?.length !== 4 || Number(first) > 12 === Number(second) > 12) return undefined;
  return Number(first) > 12 ? 'dmy' : 'mdy';
}

/** A local date and time, as YYYY-MM-DDTHH:MM:SS. */
export function readDateTime(text: string, order?: DateOrder): string {
  if (/:\d\d(\.\d+)? ?(z|utc|[+-]\d\d(:?\d\d)?)$/i.test(text)) {
    throw new BadCell('has an offset: write the local time, and the zone in the timeZone column');
  }
  const [, date = '', hours = '0', minutes = '00', seconds = '00', half] = partsOf(text);
  const [year, month, day] = splitDate(date, order);
  const hour = half && Number(hours) <= 12 ? (Number(hours) % 12) + (half === 'pm' ? 12 : 0) : hours;
  const local = `${year.padStart(4, '20')}-${twoDigits(month)}-${twoDigits(day)}T${twoDigits(hour)}:${minutes}:${seconds}`;
  if (new Date(`${local}Z`).toJSON()?.startsWith(local)) return local;
  const reading = order && YEAR_LAST.test(date) ? `, read as ${order}` : '';
  throw new BadCell(`is not a date and time that exists${reading}`);
}

function splitDate(date: string, given?: DateOrder): [year: string, month: string | number, day: string] {
  const iso = YEAR_FIRST.exec(date);
  if (iso) return [iso[1]!, (iso[2] ?? iso[4])!, (iso[3] ?? iso[5])!];

  const { day, name, year: namedYear } = (DAY_THEN_NAME.exec(date) ?? NAME_THEN_DAY.exec(date))?.groups ?? {};
  const month = name ? MONTHS.findIndex((each) => each.startsWith(name)) + 1 : 0;
  if (month) return [namedYear!, month, day!];

  const [, first, second, year] = YEAR_LAST.exec(date) ?? [];
  if (!first || !second || !year) {
    const cause = /^\d{5}([.,]\d+)?$/.test(date) ? `looks like a spreadsheet's day number` : 'is not a date';
    throw new BadCell(`${cause}: write it as YYYY-MM-DD`);
  }
  const isSymmetric = Number(first) === Number(second) && year.length === 4;
  const order = given ?? orderShownBy(date) ?? (isSymmetric ? 'dmy' : undefined);
  if (!order) throw new BadCell('is ambiguous, as the day or the month may come first: set dateOrder to dmy or mdy');
  return order === 'dmy' ? [year, second, first] : [year, first, second];
}
