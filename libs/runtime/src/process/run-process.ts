import type { Service } from '../serve.js';
import { readSettings, type Settings } from '../settings/settings.js';
import { exitWithError, stopOnSignals } from './stop-on-signals.js';

/** The whole life of a process that runs one service from its environment. */
export function runProcess(start: (settings: Settings) => Promise<Service>): void {
  const started = Promise.resolve(process.env).then(readSettings).then(start).catch(exitWithError);
  stopOnSignals(async () => (await started).stop());
}
