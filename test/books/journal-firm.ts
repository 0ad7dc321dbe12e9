import { afterEach, beforeEach } from '@jest/globals';
import { SchedulingRestModule } from 'tickwork/scheduling';
import { startBusiness } from '../metadata/business.js';

export const lines = (amount, debit = '5000', credit = '2100') => [
  { account: debit, debit: amount },
  { account: credit, credit: amount },
];

/** A fresh business and workspace for each test, with short ways to its books. */
export function useBooks(now) {
  const books = {
    create: (path, body) => books.firm.create(`/v1/books/${path}`, body),
    post: (path, body?) => books.firm.post(`/v1/books/${path}`, body),
    get: async (path) => (await books.firm.get(`/v1/books/${path}`)).body,
    list: (path) => books.firm.list(`/v1/books/${path}`),
    enter: (date, amount, change = {}) =>
      books.create('journal-entries', { date, memo: 'Rent', currency: 'USD', lines: lines(amount), ...change }),
    events: async (type) => (await books.firm.list(`/v1/events?type=${type}`)).map(({ data }) => data),
  };
  beforeEach(async () => {
    books.business = await startBusiness(now, {}, [SchedulingRestModule]);
    books.firm = await books.business.workspace();
  });
  afterEach(() => books.business.stop());
  return books;
}
