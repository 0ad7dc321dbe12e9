import type { Load, SideName } from '../loads.ts';
import { compare, figuresOf, percentile } from '../results.ts';
import { runRound, runSaveRound, type Sample } from '../round.ts';
import type { Saving } from '../side-process.ts';
import { alternate, mapValues, type Workload } from '../workload.ts';

export const BURST: Load = { count: 20_000, workspaces: 100, timing: 'cron', work: 'insert' };

/** Under steady load, every side's first milliseconds go uncounted: it is opening connections and compiling. */
const WARM_UP = 3000;

const PEERS: SideName[] = ['bullmq', 'pg-boss', 'graphile-worker'];

interface Contest {
  target?: number;
  load?: Partial<Load>;
  peers?: SideName[];
  /** The peers that set the baseline, if not all do. */
  rivals?: SideName[];
  saving?: Saving;
  /** Measures this percentile of lateness, not the time until all is done. */
  lateness?: number;
}

function contest({ target, load: differences, peers = PEERS, rivals = peers, saving, lateness }: Contest): Workload {
  const load = { ...BURST, ...differences };
  const valueOf = ({ seconds, starts }: Sample): number =>
    lateness
      ? percentile(
          starts!.filter(([due]) => !load.perSecond || due >= WARM_UP).map(([, late]) => late),
          lateness,
        )
      : seconds;
  return async ({ servers, rounds, oursOnly, quick }, name) => {
    const sides: SideName[] = ['tickwork', ...(oursOnly ? [] : peers)];
    const samples = await alternate(
      rounds,
      Object.fromEntries(
        sides.map((side) => [
          side,
          () => (saving ? runSaveRound(servers, side, load, saving) : runRound(servers, side, load)),
        ]),
      ),
      (side, all) =>
        quick && side !== 'tickwork' && rivals.some((rival) => valueOf(all[side][0]) > 2 * valueOf(all[rival][0])),
    );
    return [
      compare(
        name,
        lateness ? 'ms' : 's',
        target,
        mapValues(samples, (own) => figuresOf(own, valueOf)),
        'tickwork',
        rivals,
      ),
    ];
  };
}

export const againstPeers: Record<string, Workload> = {
  'burst-cron': contest({ target: 3 }),
  'burst-every': contest({ target: 2, load: { timing: 'every' } }),
  'burst-batch': contest({ target: 6, load: { work: 'batch' } }),
  'burst-two-statements': contest({ load: { work: 'two' }, peers: ['graphile-worker'] }),
  'burst-wide': contest({ target: 2, load: { workspaces: 20_000 } }),
  'burst-varied': contest({ target: 2, load: { timing: 'varied' } }),
  'slow-handlers': contest({ target: 0.9, load: { count: 2000, work: 'slow' } }),
  fairness: contest({
    target: 20,
    lateness: 1,
    load: { count: 100_001, workspaces: 1, timing: 'every', straggler: true },
  }),
  lateness: contest({
    target: 2,
    lateness: 0.99,
    rivals: ['pg-boss', 'graphile-worker'],
    load: { count: 360, perSecond: 20 },
  }),
  save: contest({ target: 2, saving: 'save', peers: ['pg-boss'] }),
  'save-each': contest({ saving: 'save-each', peers: ['pg-boss'] }),
  'save-bulk': contest({ target: 5, saving: 'save-bulk', peers: ['pg-boss'] }),
  'one-off': contest({ load: { timing: 'once' } }),
};
