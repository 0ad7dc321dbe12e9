import { dueAtOf, specsOf, type SideName } from './loads.ts';
import type { Context, Side } from './sides/side.ts';

/** One call for each schedule, a transaction for each too, or one call for each workspace. */
export type Saving = 'save' | 'save-each' | 'save-bulk';

export interface Order extends Context {
  side: SideName;
  role: 'set-up' | Saving | 'work';
}

export type Report =
  | { kind: 'ready' }
  | { kind: 'saved'; seconds: number; peakMegabytes: number }
  | { kind: 'progress'; finished: number; at: number }
  /** Each start is the milliseconds after the instant at which it was due, and how late it was. */
  | { kind: 'summary'; starts: [due: number, late: number][]; calls: number; distinct: number; peakMegabytes: number };

const now = (): number => performance.timeOrigin + performance.now();
const report = (message: Report): void => void process.send!(message);
const peakMegabytes = (): number => process.resourceUsage().maxRSS / 1024;

const order: Order = JSON.parse(process.argv[2]);
const { load, instant, role } = order;
const { side }: { side: Side } = await import(`./sides/${order.side}.ts`);
process.on('disconnect', () => process.exit());

if (role === 'work') await work();
else await save();

async function save(): Promise<void> {
  const { saveAll, saveInTransaction } = await side.prepare(order);
  const specs = specsOf(load, instant);
  const transactions =
    role === 'save-each' ? specs.map((spec) => [spec]) : [...Map.groupBy(specs, ({ workspace }) => workspace).values()];
  report({ kind: 'ready' });
  const start = now();
  if (role === 'set-up') await saveAll(specs);
  else for (const transaction of transactions) await saveInTransaction!(transaction, role === 'save-bulk');
  report({ kind: 'saved', seconds: (now() - start) / 1000, peakMegabytes: peakMegabytes() });
}

async function work(): Promise<void> {
  const called = new Uint8Array(load.count);
  const starts: [number, number][] = [];
  let [calls, finished, at, reported] = [0, 0, 0, 0];
  await side.work(order, {
    started(index, dueAt = dueAtOf(load, index, instant)) {
      calls++;
      called[index] = 1;
      const timed = load.perSecond || load.occurrences || (load.straggler && index === load.count - 1);
      if (timed || now() < dueAt - 50) starts.push([dueAt - instant, now() - dueAt]);
    },
    finished(count) {
      finished += count;
      at = now();
    },
  });
  setInterval(() => {
    if (finished > reported) report({ kind: 'progress', finished: finished - reported, at });
    reported = finished;
  }, 50);
  process.on('message', () =>
    report({
      kind: 'summary',
      starts,
      calls,
      distinct: called.reduce((sum, one) => sum + one, 0),
      peakMegabytes: peakMegabytes(),
    }),
  );
  report({ kind: 'ready' });
}
