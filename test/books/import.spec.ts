import { afterAll, beforeAll, beforeEach, expect, it } from '@jest/globals';
import { startBusiness } from '../metadata/business.js';

const ROUTE = '/v1/books/subscriptions/import';
const HEADER = 'ref,customerRef,customerName,currency,description,quantity,unitPrice,interval,start';
const CLEAN = `${HEADER}
S1,c1,Müller,EUR,Seats,3,1234.50,P1M,2026-01-31
S2,c2,"Sato, Ltd",JPY,Plan,1,5000,P1Y,2026-02-01
S1,c1,Müller,EUR,Support,1,5.00,P1M,2026-01-31
`;
const CLEAN_RESULT = [
  {
    ...{ ref: 'S1', customer: { ref: 'c1', name: 'Müller' }, currency: 'EUR', total: 370850, interval: 'P1M' },
    ...{ start: '2026-01-31T00:00:00', billedThrough: '2027-01-31' },
  },
  {
    ...{ ref: 'S2', customer: { ref: 'c2', name: 'Sato, Ltd' }, currency: 'JPY', total: 5000, interval: 'P1Y' },
    ...{ start: '2026-02-01T00:00:00', billedThrough: '2027-02-01' },
  },
];

let business, firm;
beforeAll(async () => {
  business = await startBusiness('2027-01-15T12:00:00Z');
});
beforeEach(async () => {
  firm = await business.workspace();
});
afterAll(() => business.stop());

async function send(file, query = '', headers = {}) {
  const response = await fetch(`${firm.url}${ROUTE}${query}`, {
    method: 'POST',
    headers: { authorization: `Bearer ${firm.key}`, 'content-type': 'text/csv', ...headers },
    body: file,
  });
  const lines = (await response.text())
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  return { status: response.status, body: lines.at(-1), lines };
}
const stored = async () => (await firm.list('/v1/books/subscriptions')).sort((a, b) => a.ref.localeCompare(b.ref));
const errorsOf = async (file, query) =>
  (await send(file, query)).body.errors.map(({ row, column, message }) => `${row} ${column}: ${message}`);
const manyRows = (count) =>
  Array.from({ length: count }, (_, n) => `S${n},c,Acme,USD,Plan,1,5,P1M,2030-01-01\n`).join('');

it.each([
  ['a clean file', CLEAN],
  ['a byte-order mark and CRLF', `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`],
  ['full-width digits', CLEAN.replace('JPY,Plan,1,5000', 'ＪＰＹ,Plan,１,￥５０００')],
  ['a column of notes', CLEAN.replace('start\n', 'start,Notes\n').replace('02-01', '02-01,call them')],
  ['files that were joined', CLEAN.replace('S2', `${HEADER}\nS2`)],
  ['UTF-16, when it is named', Buffer.from(`\uFEFF${CLEAN}`, 'utf16le'), '?encoding=utf-16le'],
  [
    'a German spreadsheet',
    `"Q1" subscriptions;;\n\nREF;Customer ID;Customer Name;Currency;Description;Qty;Unit price;Interval;Start date;
S1;c1;Müller;eur;Seats;3;1.234,50 €;Monthly;31.01.2026;\n;;;;\nS1;;;;Support;;5;;;\nS2;c2;Sato, Ltd;jpy;Plan;1;5.000;yearly;01.02.2026;`,
  ],
])('reads %s', async (_, file, query = '') => {
  expect((await send(file, query)).body).toEqual({
    dryRun: false,
    rows: 3,
    created: 2,
    unchanged: 0,
    billedForPast: 0,
  });
  expect(await stored()).toMatchObject(CLEAN_RESULT);
});

it('names the option for a file that is not UTF-8, and reads it with that option', async () => {
  const file = Buffer.from(`${HEADER}\nS1,c1,M\xFCller,EUR,Seats,1,\x805,P1M,2030-01-01`, 'latin1');
  expect((await send(file)).body.detail).toMatch(/not utf-8 text.*set encoding/);
  await send(file, '?encoding=windows-1252');
  expect(await stored()).toMatchObject([{ customer: { name: 'Müller' }, total: 500 }]);
});

it('refuses an ambiguous date and amount, until options settle them', async () => {
  const file = `${HEADER}\nS1,c1,Acme,KWD,Seats,1,1.234,P1M,01/02/2030`;
  expect(await errorsOf(file)).toEqual([
    expect.stringMatching(/^2 start: "01\/02\/2030" is ambiguous.*dateOrder/),
    expect.stringMatching(/^2 unitPrice: "1.234" is ambiguous.*decimal/),
  ]);
  await send(file, '?dateOrder=mdy&decimal=point');
  expect(await stored()).toMatchObject([{ start: '2030-01-02T00:00:00', total: 1234 }]);
});

it('lists errors by row and column', async () => {
  const file = `Title\n${HEADER},Time zone,Tax rate
A,c,"Two\nlines",USD,Plan,0,5,P1M,2030-01-01

B,c,Acme,USD,Plan,1,5.0001,P1M,2030-02-30
C,c,Acme,USD,Plan,1,5,P1M,2030-01-01,Mars/Base
D,c,Acme, Inc,USD,Plan,1,5,P1M,2030-01-01,UTC,19
E,c,Acme,USD,Plan,1,5,P1M,2030-01-01
E,c,Acme,USD,Plan,1,5,P1M,2030-01-01
F,c,Acme,USD,Plan,1,5,P1M,2030-01-01
F,c,Acme,EUR,More,1,5,P1M,2030-01-01
,c,Acme,USD,Plan,1,€5,P1M,2030-01-01
G,c,A\0,USD,Plan,1,5,P1M,2030-01-01
H,c,Acme,USD,Plan,1,5,P1M,2030-01-01,,0.19`;
  expect((await errorsOf(file)).map((error) => error.split(':')[0])).toEqual([
    ...['3 quantity', '5 start', '5 unitPrice', '6 Time zone', '7 column 12', '9 ref', '11 currency'],
    ...['12 ref', '12 unitPrice', '13 customerName', '14 Tax rate'],
  ]);
});

it('refuses a column that it does not know, unless it is told to leave it', async () => {
  const file = `${HEADER},tax rat\nS1,c1,Acme,USD,Plan,1,5,P1M,2030-01-01,19`;
  expect(await errorsOf(file)).toEqual([expect.stringContaining('1 tax rat: is not known; did you mean taxRate?')]);
  expect((await send(file, '?ignoreColumns=Tax Rat')).body.created).toBe(1);
});

it('saves nothing when the last of many rows is bad, nor in a dry run', async () => {
  const file = `${HEADER}\n${manyRows(1200)}`;
  expect(await errorsOf(`${file}X,c,Acme,USD,Plan,1,five,P1M,2030-01-01`)).toEqual([
    '1202 unitPrice: "five" is not a number',
  ]);
  expect((await send(file, '?dryRun=true')).body).toMatchObject({ dryRun: true, created: 1200 });
  for (const list of ['books/subscriptions', 'events']) expect(await firm.list(`/v1/${list}`)).toEqual([]);
});

it('is safe to repeat, and never changes a subscription', async () => {
  await send(CLEAN);
  expect((await send(`${CLEAN}S3,c,Acme,USD,Plan,1,5,P1M,2030-01-01`)).body).toMatchObject({
    created: 1,
    unchanged: 2,
  });
  expect(await errorsOf(CLEAN.replace('5.00', '6.00').replace('P1Y', 'P2Y'))).toEqual([
    expect.stringMatching(/^2 ref: "S1" has other lines/),
    expect.stringMatching(/^3 interval: "P2Y" differs/),
  ]);
  expect(await stored()).toHaveLength(3);
  firm = await business.workspace();
  expect((await send(CLEAN)).body.created).toBe(2);
});

it('replays an Idempotency-Key for the same file only', async () => {
  const key = { 'idempotency-key': 'k' };
  await send(CLEAN, '', key);
  expect((await send(CLEAN, '', key)).body.created).toBe(2);
  expect((await send(CLEAN.replace('S2', 'S3'), '', key)).status).toBe(422);
});

it('bills past periods only where it is asked to', async () => {
  const row = (ref, more) => `${ref},c,Acme,USD,Plan,1,5,monthly,2026-10-01,${more}\n`;
  const header = `${HEADER},billFrom,billing\n`;
  const first = await send(header + row('A', ',') + row('B', '2026-12-01,') + row('C', ',arrears'));
  const second = await send(header + row('D', ','), '?billPast=true');
  expect([first.body.billedForPast, second.body.billedForPast]).toEqual([1, 1]);
  const subscriptions = await stored();
  expect(subscriptions.map((each) => each.billedThrough)).toEqual([
    '2027-02-01',
    '2026-12-01',
    '2027-01-01',
    '2026-10-01',
  ]);
  await business.driver.runDue();
  const invoices = await Promise.all(
    subscriptions.map(({ id }) => firm.list(`/v1/books/invoices?subscriptionId=${id}`)),
  );
  expect(invoices.map((list) => list.length)).toEqual([0, 2, 0, 4]);
});

it.each([
  ['IQD', 5000],
  ['HUF', 500],
  ['ZWL', 500],
])('reads a price in %s with the decimals of ISO 4217', async (currency, total) => {
  await send(`${HEADER}\nS1,c,Acme,${currency},Plan,1,5,P1M,2030-01-01`);
  expect(await stored()).toMatchObject([{ total }]);
});

it('reads the optional terms', async () => {
  await send(`${HEADER},tax rate,auto issue,payment terms,trial days,timezone
S1,c,Acme,USD,Plan,2,$50,2 weeks,"Jan 5, 2030 2:30 PM",19%,Yes,Net 14,7,Europe/Berlin`);
  expect(await stored()).toMatchObject([
    {
      ...{ total: 11900, autoIssue: true, paymentTermsDays: 14, trialDays: 7 },
      ...{ timeZone: 'Europe/Berlin', start: '2030-01-05T14:30:00' },
    },
  ]);
});

it('streams its progress, and then the report or the problem', async () => {
  expect((await send(`${HEADER}\n${manyRows(600)}`, '/stream')).lines).toMatchObject([
    { progress: { done: 500, total: 600 } },
    { progress: { done: 600, total: 600 } },
    { report: { created: 600 } },
  ]);
  expect((await send(`${HEADER}\nX`, '/stream')).body.problem).toMatchObject({ status: 400, errorCount: 1 });
});

it('refuses an import while another process runs one in the workspace', async () => {
  const commit = await firm.uncommitted((tx) =>
    tx.query(`SELECT pg_advisory_xact_lock(hashtextextended($1, 0))`, [`books.import ${firm.id}`]),
  );
  const { status } = await send(CLEAN);
  await commit();
  expect(status).toBe(409);
});

it.each([
  ['nothing', () => '', 400, /no header/],
  ['a header alone', () => HEADER, 400, /no rows/],
  ['an open quote', () => `${HEADER}\n\nS1,"Acme\nS2,x`, 400, /^Row 3 has a quote that is never closed/],
  ['a long row', () => `${HEADER}\nS1,${'x'.repeat(70_000)}`, 400, /^Row 2 is longer/],
  ['a row of separators', () => `${HEADER}\nS1${','.repeat(3_000_000)}`, 400, /^Row 2 is longer/],
  ['too many rows', () => `${HEADER}\n${'a,,,,,,,,\n'.repeat(200_001).trim()}`, 413, /200000 rows/],
  ['too many bytes', () => Buffer.alloc(32 * 1024 * 1024 + 1), 413, /33554432 bytes/],
])('refuses %s', async (_, file, status, detail) => {
  expect((await send(file())).body).toMatchObject({ status, detail: expect.stringMatching(detail) });
});
