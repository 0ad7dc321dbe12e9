export { runProcess } from './process/run-process.js';
export { stopOnSignals } from './process/stop-on-signals.js';
export { serve, type ServeOptions, type Service } from './serve.js';
export { readSettings, type Settings } from './settings/settings.js';
