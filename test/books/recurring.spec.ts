import { expect, it } from '@jest/globals';
import { Notices, Schedules } from 'tickwork/scheduling';
import { lines, useBooks } from './journal-firm.js';

const books = useBooks('2027-01-15T12:00:00Z');
const ACCRUAL = {
  ...{ memo: 'Wages', currency: 'EUR', lines: lines(500) },
  timing: { kind: 'cron', expression: '0 0 LW * *', timeZone: 'Europe/Berlin' },
};
const SPREAD = {
  ...{ memo: 'Licence', amount: 100, currency: 'JPY', debitAccount: '2300', creditAccount: '4000' },
  ...{ firstMonth: '2026-12', months: 3, timeZone: 'Asia/Tokyo' },
};
const postedBy = async ({ id }) =>
  (await books.list(`journal-entries?sourceId=${id}`))
    .map(({ date, lines: [first] }) => `${date} ${first.debit - first.credit}`)
    .sort();

it('posts on each last business day after an outage, reverses on the first, and stops', async () => {
  const entry = await books.create('recurring-entries', { ...ACCRUAL, autoReverse: true });
  expect(await books.list('recurring-entries')).toMatchObject([{ ...ACCRUAL, stoppedAt: null }]);
  await books.business.returnAt('2027-03-05T00:00:00Z');
  const posted = ['2027-01-29 500', '2027-02-01 -500', '2027-02-26 500', '2027-03-01 -500'];
  expect(await postedBy(entry)).toEqual(posted);
  expect(await books.events('journal-entry.posted')).toHaveLength(4);
  expect((await books.post(`recurring-entries/${entry.id}/stop`)).body.stoppedAt).toBe('2027-03-05T00:00:00.000Z');
  await books.business.returnAt('2027-05-05T00:00:00Z');
  expect(await postedBy(entry)).toEqual(posted);
});

it.each([
  ['recurring-entries', { ...ACCRUAL, postFrom: '2026-12-01' }, '2026-12-31 500'],
  ['spreads', SPREAD, '2026-12-31 33'],
])('fails a run of %s in a closed period for good, and mends it as the notice says', async (path, body, posted) => {
  await books.post('periods/2026-12/close');
  const record = await books.create(path, body);
  await books.business.driver.runDue();
  const [run] = await books.firm.list(`/v1/runs?scheduleId=${record.scheduleId}`);
  expect(run.state).toBe('failed');
  await books.business.driver.advance('PT1M');
  const notices = await books.business.doors.system((tx) => books.business.app.get(Notices).list(tx));
  expect(JSON.stringify(notices)).toMatch('POST /v1/books/periods/2026-12/reopen, then retry this run');

  await books.post('periods/2026-12/reopen');
  expect((await books.post('periods/2026-12/close')).body.outstanding).toMatchObject([
    { kind: 'failed', runId: run.id },
  ]);
  expect((await (await books.business.workspace()).post(`/v1/books/runs/${run.id}/retry`)).status).toBe(404);
  expect((await books.post(`runs/${run.id}/retry`)).status).toBe(202);
  await books.business.driver.runDue();
  expect(await postedBy(record)).toEqual([posted]);
  expect((await books.post('periods/2026-12/close')).status).toBe(200);
});

it('spreads to the last minor unit, whatever extra runs come, and then finishes', async () => {
  const spread = await books.create('spreads', SPREAD);
  const tiny = await books.create('spreads', { ...SPREAD, amount: 1 });
  const huge = await books.create('spreads', { ...SPREAD, amount: 999_999_999_999_998 });
  const stopped = await books.create('spreads', SPREAD);
  await books.firm.within((tx) => books.business.app.get(Schedules).trigger(tx, spread.scheduleId));
  await books.business.driver.runDue();
  expect((await books.post(`spreads/${stopped.id}/stop`)).body).toMatchObject({ state: 'stopped', postedAmount: 33 });
  await books.business.returnAt('2027-06-01T00:00:00Z');

  expect(await postedBy(spread)).toEqual(['2026-12-31 33', '2027-01-31 34', '2027-02-28 33']);
  expect(await postedBy(tiny)).toEqual(['2027-01-31 1']);
  expect(await postedBy(huge)).toEqual([
    '2026-12-31 333333333333333',
    '2027-01-31 333333333333332',
    '2027-02-28 333333333333333',
  ]);
  expect(await postedBy(stopped)).toEqual(['2026-12-31 33']);
  expect(await books.get(`spreads/${spread.id}`)).toMatchObject({ ...SPREAD, state: 'finished', postedAmount: 100 });
  expect((await books.firm.get(`/v1/schedules/${spread.scheduleId}`)).body.state).toBe('finished');
  expect(await books.events('spread.finished')).toHaveLength(3);
});

it('refuses bad input by its field, and saves nothing', async () => {
  const daily = { kind: 'cron', expression: '@daily' };
  for (const [path, body, field] of [
    ['spreads', { ...SPREAD, creditAccount: '2300' }, 'creditAccount'],
    ['spreads', { ...SPREAD, debitAccount: '9' }, 'debitAccount'],
    ['spreads', { ...SPREAD, firstMonth: '2027-1' }, 'firstMonth'],
    ['spreads', { ...SPREAD, firstMonth: '1027-01' }, 'firstMonth'],
    ['spreads', { ...SPREAD, timeZone: 'Mars' }, 'timeZone'],
    ['spreads', { ...SPREAD, timeZone: ['UTC'] }, 'timeZone'],
    ['recurring-entries', { ...ACCRUAL, lines: lines(5).slice(1) }, 'lines'],
    ['recurring-entries', { ...ACCRUAL, timing: { kind: 'cron', expression: 'x' } }, 'timing.expression'],
    ['recurring-entries', { ...ACCRUAL, timing: { ...daily, endsAt: '2026-01-01T00:00:00Z' } }, 'timing'],
    ['recurring-entries', { ...ACCRUAL, timing: daily, postFrom: '2007-01-01' }, 'postFrom'],
    ['recurring-entries', { ...ACCRUAL, postFrom: '1027-01-01' }, 'postFrom'],
  ]) {
    expect((await books.post(path, body)).body).toMatchObject({ status: 400, errors: [{ field }] });
  }
  expect(await books.firm.list('/v1/schedules')).toEqual([]);
});
