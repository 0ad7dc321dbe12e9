import { expect, test } from '@jest/globals';
import { IsInt, IsString, Matches } from 'class-validator';
import { validate } from './validate.js';

class Entry {
  @Matches(/^\d/, { message: 'must be a date from 1900 on' }) date!: string;
  @IsInt() count!: number;
  @IsString({ each: true }) tags!: string[];
}

test.each([
  [{ date: 'x' }, 'date must be a date from 1900 on'],
  [{ count: 1.5 }, 'count must be an integer number'],
  [{ tags: [1] }, 'tags each value must be a string'],
])('names the field once, and keeps the rest of the message', (wrong, message) => {
  expect(() => validate(Entry, { date: '2027-01-01', count: 1, tags: [], ...wrong })).toThrow(message);
});
