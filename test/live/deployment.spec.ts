import { expect, test } from '@jest/globals';
import { liveWorker } from '../runs/support.js';

test('the first deployment to start is recorded, and a later name does not replace it', async () => {
  const { database, sql } = await liveWorker([], { deployment: 'production', worker: false });
  await liveWorker([], { deployment: 'staging', worker: false, database });
  expect(await sql('SELECT name FROM tickwork.deployment')).toEqual([{ name: 'production' }]);
});
