import { afterAll, afterEach, beforeAll, describe, expect, it } from '@jest/globals';
import { DataSource } from 'typeorm';
import { discoverable, workspaceTable } from '../../../../migrations/row-security.js';
import { createDatabase } from '../../../../test/support/database.js';
import { isDatabaseFault } from './database-faults.js';
import { Doors } from './doors.js';

const [A, B] = ['a', 'b'].map((digit) => `00000000-0000-7000-8000-00000000000${digit}`);

let database, pool, doors;

const notes = async (tx) => (await tx.query('SELECT text FROM notes ORDER BY 1')).map((row) => row.text);
const write = (tx, text, workspaceId = A) => tx.query('INSERT INTO notes VALUES ($1, $2)', [workspaceId, text]);
const backend = async (tx) => (await tx.query('SELECT pg_backend_pid() AS pid'))[0].pid;

beforeAll(async () => {
  database = await createDatabase();
  await database.dataSource.query(`
    CREATE TABLE public.notes (workspace_id uuid NOT NULL, text text NOT NULL);
    ${workspaceTable('notes')} ${discoverable('notes', 'workspace_id')}
    INSERT INTO notes VALUES ('${A}', 'of A'), ('${B}', 'of B')`);
  pool = await new DataSource({
    type: 'postgres',
    url: database.url,
    poolSize: 1,
    connectTimeoutMS: 2000,
  }).initialize();
  doors = new Doors(pool);
});
afterEach(() => database.dataSource.query(`DELETE FROM notes WHERE text NOT LIKE 'of _'`));
afterAll(async () => {
  await pool.destroy();
  await database.drop();
});

describe(`a pool of one superuser's connection`, () => {
  it('serves workspace A, then nobody, then B', async () => {
    const look = async (tx) => [await backend(tx), await notes(tx)];
    const [pid, ofA] = await doors.workspace(A, look);
    const ofNobody = await pool.transaction(async (tx) => {
      await tx.query('SET LOCAL ROLE tickwork_workspace');
      return look(tx);
    });
    expect([ofA, ofNobody, await doors.workspace(B, look)]).toEqual([['of A'], [pid, []], [pid, ['of B']]]);
  });

  it('is confined behind each door, and only there', async () => {
    const powers = (tx) =>
      tx.query('SELECT rolsuper OR rolbypassrls AS free FROM pg_roles WHERE rolname = current_user');
    for (const door of [{ role: 'workspace', workspaceId: A }, { role: 'discovery' }, { role: 'system' }]) {
      expect(await doors.through(door, powers)).toEqual([{ free: false }]);
      expect(await powers(pool)).toEqual([{ free: true }]);
    }
  });

  it('fails work that asks for a second connection, says why, and goes on', async () => {
    const error = await doors.workspace(A, () => doors.workspace(A, notes)).catch((thrown) => thrown);
    expect(error.message).toMatch(/not ask for a second connection/);
    expect(await doors.workspace(A, notes)).toEqual(['of A']);
  });

  it('leaves dedicated doors open while it is exhausted', async () => {
    const dedicated = await doors.dedicated();
    expect(await doors.workspace(A, () => dedicated.doors.workspace(B, notes))).toEqual(['of B']);
    await dedicated.close();
  });
});

describe('the doors', () => {
  it(`keep a workspace from writing another's rows`, async () => {
    await expect(doors.workspace(A, (tx) => write(tx, 'planted', B))).rejects.toThrow(/row-level security/);
    const move = (tx) => tx.query('UPDATE notes SET workspace_id = $1', [B]);
    await expect(doors.workspace(A, move)).rejects.toThrow(/row-level security/);
    await doors.workspace(A, (tx) => tx.query(`DELETE FROM notes WHERE text = 'of B'`));
    expect(await doors.workspace(B, notes)).toEqual(['of B']);
  });

  it('let discovery read the granted columns of all workspaces, and no more', async () => {
    expect(await doors.discovery((tx) => tx.query('SELECT workspace_id FROM notes'))).toHaveLength(2);
    await expect(doors.discovery(notes)).rejects.toThrow(/permission denied/);
    await expect(doors.discovery((tx) => write(tx, 'found'))).rejects.toThrow(/permission denied/);
  });

  it('keep the system out of business tables', () => expect(doors.system(notes)).rejects.toThrow(/permission denied/));

  it('take a workspace id as text, whatever it holds', async () => {
    const id = `o'brien \\ $1`;
    const setting = (tx) => tx.query(`SELECT current_setting('tickwork.workspace_id') AS id`);
    expect(await doors.workspace(id, setting)).toEqual([{ id }]);
    for (const bad of ['', undefined, 'a\0']) await expect(doors.workspace(bad, notes)).rejects.toThrow(/workspace id/);
  });
});

describe('a tx', () => {
  it(`is dead once its work has ended, even while its connection serves another`, async () => {
    const stale = await doors.workspace(A, async (tx) => tx);
    await doors.workspace(B, () => expect(write(stale, 'late', B)).rejects.toThrow(/transaction is over/));
    expect(await doors.workspace(B, notes)).toEqual(['of B']);
  });

  it.each([
    ['throws', () => Promise.reject(new Error('no good')), /no good/],
    ['swallows an error', (tx) => tx.query('SELECT 1 / 0').catch(() => 'fine'), /division by zero/],
    ['commits by itself', (tx) => tx.query('commit'), /committed for you/],
    ['sends a script that commits', (tx) => tx.query(`BEGIN; SELECT '--'; COMMIT;`), /committed for you/],
    ['commits after a comment', (tx) => tx.query('-- Done\n/* at last */ END'), /committed for you/],
    ['rolls back in a script', (tx) => tx.query(`SELECT E'\\''; ROLLBACK; SELECT ''`), /committed for you/],
    ['forgets an await', (tx) => void write(tx, 'forgotten').catch(() => undefined), /await missing/],
  ])('writes nothing when its work %s', async (_, misstep, message) => {
    const work = (tx) => write(tx, 'half').then(() => misstep(tx));
    await expect(doors.workspace(A, work)).rejects.toThrow(message);
    expect(await doors.workspace(A, notes)).toEqual(['of A']);
  });

  it.each([
    `SELECT '; COMMIT' AS "; END" -- ; ABORT`,
    'SELECT CASE WHEN true THEN 1\nEND; SELECT 2',
    'DO $$ BEGIN PERFORM 1; END $$; DO $body$ BEGIN PERFORM $$;$$; END $body$',
    'SAVEPOINT mine; ROLLBACK TO mine',
  ])('takes %j, which ends nothing', async (sql) => {
    expect(await doors.workspace(A, (tx) => tx.query(sql).then(() => notes(tx)))).toEqual(['of A']);
  });

  it('nests as a savepoint', async () => {
    await doors.workspace(A, async (tx) => {
      await expect(tx.transaction((inner) => write(inner, 'undone').then(() => write(inner, null)))).rejects.toThrow();
      await write(tx, 'kept');
    });
    expect(await doors.workspace(A, notes)).toEqual(['kept', 'of A']);
  });

  it(`tells a lost connection from the work's own error`, async () => {
    const faultOf = (work) => doors.workspace(A, work).then(() => 'no error', isDatabaseFault);
    const loseConnection = async (tx) => {
      await database.dataSource.query('SELECT pg_terminate_backend($1, 5000)', [await backend(tx)]);
      await notes(tx);
    };
    expect(await faultOf(loseConnection)).toBe(true);
    expect(await faultOf((tx) => write(tx, null))).toBe(false);
  });
});
