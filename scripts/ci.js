import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { install } from './steps.js';

const succeeds = (...args) => spawnSync('npm', args, { stdio: 'inherit' }).status === 0;

function runTests() {
  const folder = mkdtempSync(join(tmpdir(), 'tickwork-ci-'));
  const file = join(folder, 'results.json');
  const succeeded = succeeds('test', '--', '--ci', '--json', `--outputFile=${file}`);
  const results = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {};
  rmSync(folder, { recursive: true });

  const { numPassedTests = 0, numFailedTests = 0, numPendingTests = 0, numRuntimeErrorTestSuites = 0 } = results;
  // A file that cannot load, or a build that breaks, is a failure although no test reports it.
  const failed = Math.max(numFailedTests + numRuntimeErrorTestSuites, succeeded ? 0 : 1);
  return { passed: numPassedTests, failed, skipped: numPendingTests };
}

await install();
const failedChecks = ['lint', 'typecheck'].filter((check) => !succeeds('run', check));
const { passed, failed, skipped } = runTests();

for (const check of failedChecks) console.log(`npm run ${check} failed`);
const failures = failed + failedChecks.length;
console.log(`${passed} passed, ${failures} failed${skipped > 0 ? `, ${skipped} skipped` : ''}`);
process.exitCode = failures === 0 ? 0 : 1;
