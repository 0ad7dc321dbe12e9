import { expect, it } from '@jest/globals';
import { JsonLogger } from './json-logger.js';

function entriesOf(use) {
  const lines = [];
  use(new JsonLogger('info', { write: (line) => lines.push(JSON.parse(line)) }));
  return lines;
}

it(`writes Nest's forms of call as fields, from its level up`, () => {
  const entries = entriesOf((logger) => {
    logger.log('Removed 100% of %s', { count: 3 }, 'Sweeps');
    logger.error('Failed', 'at line 1', 'Runs');
    logger.debug('Looking', 'Runs');
    logger.log('Mapped {/metrics, GET} route', 'RouterExplorer');
  });
  expect(entries).toMatchObject([
    { level: 'info', msg: 'Removed 100% of %s', count: 3, context: 'Sweeps' },
    { level: 'error', msg: 'Failed', stack: 'at line 1', context: 'Runs' },
  ]);
});

it(`leaves out a failed statement's parameters`, () => {
  const [entry] = entriesOf((logger) => logger.error(Object.assign(new Error('No'), { parameters: ['secret'] })));
  expect(entry).toMatchObject({ msg: 'No', stack: expect.stringContaining('Error: No') });
  expect(entry).not.toHaveProperty('parameters');
});
