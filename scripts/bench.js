import { build, install, run } from './steps.js';

if (process.platform !== 'linux') {
  console.error('The benchmarks read CPU time from /proc, so they need Linux.');
  process.exit(1);
}
await install();
await install('test/bench');
await build();
// The newest peers need Node 22, so every side runs on it.
await run(`test/bench/node_modules/node-linux-${process.arch}/bin/node`, [
  'test/bench/main.ts',
  ...process.argv.slice(2),
]);
