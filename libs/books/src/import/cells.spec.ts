import { expect, it } from '@jest/globals';
import { readDateTime } from './dates.js';
import { readScaled } from './numbers.js';

it.each([
  ...['2027-01-31', '2027/1/31', '20270131', '31.1.2027', '1/31/2027', '31-Jan-27', 'January 31st, 2027'].map(
    (text) => [text, '2027-01-31T00:00:00'],
  ),
  ['2027-01-31 12:05 AM', '2027-01-31T00:05:00'],
  ['02/02/2027 17:00:30', '2027-02-02T17:00:30'],
])('reads the date %s', (text, expected) => expect(readDateTime(text)).toBe(expected));

it.each([
  ['01/02/2027', /ambiguous/],
  ['31/01/27', /ambiguous/],
  ['2027-02-29', /exists/],
  ['2027-01-31 24:00', /exists/],
  ['46418', /day number/],
  ['2027-01-31T09:00:00Z', /offset/],
])('refuses the date %s', (text, cause) => expect(() => readDateTime(text)).toThrow(cause));

it.each([
  '123456.7',
  '123456,70',
  '123,456.70',
  '123.456,70',
  '123\u202F456,7',
  `123'456.70`,
  '1,23,456.70',
  '123456.7000',
])('reads the amount %s', (text) => expect(readScaled(text, 2)).toBe(12345670));

it.each([
  ['1,234', /ambiguous/],
  ['0.125', /at most 2 decimals/],
  ['(5.00)', /negative/],
  ['1.2.3', /not a number/],
  ['1E+5', /exponent/],
])('refuses the amount %s', (text, cause) => expect(() => readScaled(text, 2)).toThrow(cause));
