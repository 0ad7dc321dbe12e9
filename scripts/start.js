import { setInterval } from 'node:timers';
import { build, install } from './steps.js';

// npm cannot pass on a `kill -9`, and what it left running would go on holding the data folder.
const npm = process.ppid;
setInterval(() => process.ppid !== npm && process.kill(process.pid, 'SIGTERM'), 200).unref();

await install();
await build();

// In this very process, so that the signals which npm passes on reach the application.
process.argv.splice(2, 0, 'dev');
await import('../dist/apps/cli/src/main.js');
