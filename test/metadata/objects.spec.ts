import { afterAll, beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { Records } from 'tickwork/metadata';
import { startBusiness } from './business.js';

const [TYPE, RECORDS] = ['/v1/objects/item', '/v1/objects/item/records'];
const FIELDS = [
  { name: 'code', type: 'text', unique: true },
  { name: 'size', type: 'number' },
  { name: 'state', type: 'choice', choices: ['open', 'shut'] },
  { name: 'on', type: 'date' },
  { name: 'parent', type: 'reference', to: 'item' },
];
let business, records, acme;
beforeAll(async () => {
  business = await startBusiness('2027-01-01T12:00:00Z');
  records = business.app.get(Records);
});
beforeEach(async () => {
  acme = await business.workspace();
  await acme.create('/v1/objects', { name: 'item', fields: FIELDS });
});
afterAll(() => business.stop());

const add = (values) => acme.create(RECORDS, { values });
const retype = async (change) => acme.patch(TYPE, { version: (await acme.get(TYPE)).body.version, ...change });
async function behind(work, request) {
  const commit = await acme.uncommitted(work);
  const answer = request();
  await business.someoneWaitsForALock();
  await commit();
  return (await answer).status;
}

describe('records', () => {
  it('changes by version, and tells the ledger', async () => {
    const path = `${RECORDS}/${(await add({ code: 'a', size: 1 })).id}`;
    const { body } = await acme.patch(path, { version: 1, values: { size: null } });
    expect(body).toMatchObject({ version: 2, values: { code: 'a', size: null } });
    expect((await acme.patch(path, { version: 1, values: {} })).body.currentVersion).toBe(2);
    expect((await acme.delete(`${path}?version=1`)).status).toBe(409);
    expect((await acme.delete(path)).status).toBe(204);
    const types = (await acme.list('/v1/events')).map(({ type }) => type);
    expect(types).toEqual(['object-type.created', 'record.created', 'record.updated', 'record.deleted']);
  });

  it('names each bad value', async () => {
    const { body } = await acme.post(RECORDS, { values: { size: '1', on: '2027-02-30' } });
    expect(body.errors.map(({ field }) => field)).toEqual(['values.size', 'values.on']);
  });

  it('keeps workspaces apart', async () => {
    const { id } = await add({ code: 'a' });
    const other = await business.workspace();
    await other.create('/v1/objects', { name: 'item', fields: FIELDS });
    await other.create(RECORDS, { values: { code: 'a' } });
    expect((await other.get(`${RECORDS}/${id}`)).status).toBe(404);
    expect((await other.post(RECORDS, { values: { parent: id } })).status).toBe(400);
  });

  it('keeps its rules against a transaction that has yet to commit', async () => {
    const creating = (values) => (tx) => records.create(tx, 'item', { values });
    const [kept, gone] = [await add({ size: 1 }), await add({})];
    const post = (values) => () => acme.post(RECORDS, { values });
    expect(await behind(creating({ code: 'a' }), post({ code: 'a' }))).toBe(409);
    expect(await behind(creating({ parent: kept.id }), () => acme.delete(`${RECORDS}/${kept.id}`))).toBe(409);
    expect(await behind((tx) => records.remove(tx, 'item', gone.id), post({ parent: gone.id }))).toBe(400);
    expect(await behind(creating({ size: 1 }), () => retype({ fields: [{ ...FIELDS[1], unique: true }] }))).toBe(409);
  });

  it('filters, sorts and pages as a plain comparison would', async () => {
    const sizes = [-10, -0.5, 0, 2, 10];
    const shape = fc.record({ size: fc.constantFrom(null, ...sizes), state: fc.constantFrom(null, 'open', 'shut') });
    const all = [];
    for (const values of fc.sample(shape, { seed: 1, numRuns: 20 }))
      all.push({ ...values, id: (await add(values)).id });
    const tests = { eq: (a, b) => a === b, ne: (a, b) => a !== b, lt: (a, b) => a < b, gte: (a, b) => a >= b };
    const queries = fc.tuple(
      fc.constantFrom(null, ...Object.keys(tests)),
      fc.constantFrom(...sizes),
      fc.constantFrom(undefined, null, 'open'),
      fc.constantFrom(1, -1),
    );
    for (const [operator, size, state, sign] of fc.sample(queries, { seed: 1, numRuns: 30 })) {
      let query = `limit=4&sort=${sign < 0 ? '-' : ''}size${operator ? `&filter=size:${operator}:${size}` : ''}`;
      if (state !== undefined) query += `&filter=state:${state ? `eq:${state}` : 'missing'}`;
      const matches = all
        .filter((item) => state === undefined || item.state === state)
        .sort((a, b) => (a.id < b.id ? -1 : 1));
      const sized = matches
        .filter((item) => item.size !== null && (!operator || tests[operator](item.size, size)))
        .sort((a, b) => a.size - b.size);
      const expected = [
        ...(sign < 0 ? sized.reverse() : sized),
        ...matches.filter((item) => !operator && item.size === null),
      ];
      expect([query, (await acme.list(`${RECORDS}?${query}`)).map(({ id }) => id)]).toEqual([
        query,
        expected.map(({ id }) => id),
      ]);
    }
  });

  it('pages through filters that are all too broad to sort whole', async () => {
    const { id } = await add({});
    await business.sql(
      `WITH made AS (
         INSERT INTO metadata.records SELECT workspace_id, type_id, lpad(n::text, 32, '0')::uuid, 1, 1, now(), now(),
           jsonb_strip_nulls(jsonb_build_object('1', n::text, '3', CASE WHEN n % 9 > 0 THEN 'open' END)), '{}'
         FROM metadata.records, generate_series(1000, 3499) n WHERE id = $1 RETURNING *)
       INSERT INTO metadata.record_keys
       SELECT workspace_id, type_id, id, key::integer, false, value FROM made, jsonb_each_text(data)`,
      [id],
    );
    const codes = async (query) =>
      (await acme.list(`${RECORDS}?limit=700&${query}`)).map(({ values }) => Number(values.code));
    const wanted = Array.from({ length: 2400 }, (_, n) => 1100 + n);
    const [open, stateless] = [wanted.filter((n) => n % 9 > 0), wanted.filter((n) => n % 9 === 0)];
    expect(await codes('filter=state:eq:open&filter=code:gte:1100&sort=-code')).toEqual([...open].reverse());
    expect(await codes('filter=code:gte:1100&sort=state')).toEqual([...open, ...stateless]);
    expect((await codes('filter=state:eq:open&filter=state:eq:shut')).filter((n) => n >= 1100)).toEqual(open);
  });
});

describe('changing a type', () => {
  it.each([
    [{ name: 'size', type: 'text' }, 'cannot change from number to text'],
    [{ name: 'extra', type: 'text', required: true }, 'cannot be required'],
    [{ name: 'state', type: 'choice', choices: ['shut'] }, 'cannot have these choices'],
  ])('refuses %j', async (field, cause) => {
    const { id } = await add({ size: 1, state: 'open' });
    expect((await retype({ fields: [field] })).body).toMatchObject({
      detail: expect.stringContaining(cause),
      recordId: id,
    });
  });

  it('counts older values once a field is unique', async () => {
    await add({ state: 'open' });
    expect((await retype({ fields: [{ name: 'state', type: 'text', unique: true, required: true }] })).status).toBe(
      200,
    );
    expect((await acme.post(RECORDS, { values: { state: 'open' } })).status).toBe(409);
  });

  it('drops a removed field at once, and then erases it', async () => {
    const parent = await add({});
    const { id } = await add({ parent: parent.id, size: 1 });
    await retype({ removeFields: ['parent', 'size'] });
    await retype({ fields: [{ name: 'size', type: 'date' }] });
    expect((await acme.get(`${RECORDS}/${id}`)).body.values.size).toBeNull();
    expect((await acme.delete(`${RECORDS}/${parent.id}`)).status).toBe(204);
    await business.driver.runDue();
    const left =
      'SELECT data, key FROM metadata.records LEFT JOIN metadata.record_keys ON record_id = id WHERE id = $1';
    expect(await business.sql(left, [id])).toEqual([{ data: {}, key: null }]);
  });
});
