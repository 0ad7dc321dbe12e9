import { Sweep } from '../sweeps/sweep.js';
import { PrunePassState } from './prune-pass-state.js';
import { PruneRuns } from './prune-runs.js';

@Sweep('tickwork.history', {
  timing: { kind: 'cron', expression: '40 4 * * *' },
  passes: [PruneRuns, PrunePassState],
})
export class HistorySweep {}
