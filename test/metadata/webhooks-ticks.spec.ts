import { afterEach, expect, it } from '@jest/globals';
import { Sweep, TickJob } from 'tickwork/scheduling';
import { effect, startEngine } from '../support/engine.js';
import { TickJobs } from '../../libs/scheduling/src/ticks/tick-jobs.js';

let engine, due, broken, duringSweep;
afterEach(() => engine.stop());

@TickJob('notes.write', { slot: 'notes' })
class WriteNotes {
  async discover({ now }) {
    return { due: due.filter(({ at }) => at <= now), nextAt: due.find(({ at }) => at > now)?.at };
  }

  async apply({ tx, workspaceId, ids, now }) {
    await effect(tx, { dueAt: now }, ids.join());
    if (workspaceId === broken) throw new Error('Out of ink');
    due = due.filter(({ id }) => !ids.includes(id));
  }
}

class Tidy {
  name = 'tidy';

  async applyAtomically() {
    await duringSweep?.();
    return 0;
  }
}

@Sweep('notes', { timing: { kind: 'cron', expression: '0 5 * * *' }, passes: [Tidy], slot: 'notes' })
class NotesSweep {}

async function start() {
  [due, broken, duringSweep] = [[], undefined, undefined];
  engine = await startEngine({ providers: [WriteNotes, Tidy, NotesSweep] });
  return engine.newWorkspace();
}
const written = async () => (await engine.effects()).map(({ note }) => note);
const notices = async () => (await engine.doors.system((tx) => engine.notices.list(tx, { state: 'open' }))).data;

it('stops the test clock where a tick job expects work, and leaves no history', async () => {
  const [workspaceId, at] = [await start(), engine.clock.plus('PT90M')];
  due = [{ workspaceId, id: 'a', at }];
  expect(await engine.driver.advance('PT2H')).toEqual([]);
  expect(await engine.effects()).toMatchObject([{ workspace_id: workspaceId, due_at: at, note: 'a' }]);
});

it('applies nothing while a sweep holds its slot', async () => {
  const workspaceId = await start();
  let meanwhile;
  duringSweep = async () => {
    due = [{ workspaceId, id: 'a', at: engine.clock.now() }];
    await engine.app.get(TickJobs).tick();
    meanwhile = await written();
  };
  await engine.driver.advance('PT5H');
  expect([meanwhile, await written()]).toEqual([[], ['a']]);
});

it('serves other workspaces while one fails, and raises a notice after a minute', async () => {
  const workspaces = [await start(), await engine.newWorkspace()];
  [broken] = workspaces;
  due = workspaces.map((workspaceId, index) => ({ workspaceId, id: `${index}`, at: engine.clock.now() }));
  await engine.driver.advance('PT59S');
  expect([await written(), await notices()]).toEqual([['1'], []]);
  await engine.driver.advance('PT1S');
  expect(await notices()).toMatchObject([{ kind: 'tick-failed', message: expect.stringContaining('Out of ink') }]);
  broken = undefined;
  await engine.driver.runDue();
  expect([await written(), await notices()]).toEqual([['1', '0'], []]);
});
