import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, it } from '@jest/globals';
import { InvalidInput } from '#foundation';
import { checkTiming, previewTiming } from './index.js';

const folder = new URL('../../../../../shared/recurrence/', import.meta.url);

const lines = (name) =>
  readFileSync(new URL(name, folder), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

if (existsSync(folder)) {
  describe('the shared timing cases', () => {
    it.each(lines('cases.jsonl'))('$id', ({ timing, after, count, next }) => {
      const { occurrences, description } = previewTiming({ timing, after, count });
      expect(occurrences).toEqual(next.map((instant) => new Date(instant)));
      expect(description).not.toMatch(/undefined|null|NaN/);
    });

    it.each(lines('invalid.jsonl'))('refuses $id: $why', ({ timing, why }) => {
      expect(() => checkTiming(timing)).toThrow(InvalidInput);
      const cause = /never occurs|out of range|zero|negative|empty|time zone|offset/.exec(why)?.[0] ?? '';
      expect(() => checkTiming(timing)).toThrow(new RegExp(`^timing\\.\\w+ .*${cause}`));
      expect(() => checkTiming(timing)).not.toThrow(/too costly/);
    });
  });
} else {
  console.warn('Skipped the shared timing cases: ../shared/recurrence is absent');
  it.skip('the shared timing cases (../shared/recurrence is absent)', () => {});
}
