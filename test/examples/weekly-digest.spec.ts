import { expect, test } from '@jest/globals';
import { FinalFailure, RetryAfter, RunHandler, type SteppedRun } from 'tickwork/scheduling';
import { startEngine } from '../support/engine.js';
import { TABLES } from './tables.js';

abstract class Mailer {
  abstract send(mail: { to: string; idempotencyKey: string }, signal: AbortSignal): Promise<Response>;
}

@RunHandler('digests.send', {
  catchUp: 'latest',
  timeout: 'PT30S',
  rateLimit: { name: 'mail-provider', max: 2, per: 'PT1S' },
})
class SendDigest {
  constructor(private readonly mailer: Mailer) {}

  async perform({ owner, dueAt, read, step, commit, signal }: SteppedRun): Promise<void> {
    const [user] = await read((tx) => tx.query('SELECT email FROM users WHERE id = $1', [owner.id]));

    const messageId = await step('send', async ({ idempotencyKey }) => {
      const response = await this.mailer.send({ to: user.email, idempotencyKey }, signal);
      if (response.status === 429) throw RetryAfter.fromHeader(response.headers.get('retry-after'));
      if (response.status === 422) throw new FinalFailure('The provider refuses this address');
      if (!response.ok) throw new Error(`The provider answered ${response.status}`);
      return response.text();
    });

    await commit(async (tx) => {
      await tx.query('INSERT INTO digests (user_id, week_of, message_id) VALUES ($1, $2, $3)', [
        owner.id,
        dueAt,
        messageId,
      ]);
    });
  }
}

test('each user gets one digest a week, in their own zone, within the limits of the provider', async () => {
  const calls: { to: string; at: string; status: number }[] = [];
  const mailer: Mailer = {
    async send({ to, idempotencyKey }) {
      const status = to.startsWith('tokyo') && !calls.some((call) => call.status === 429) ? 429 : 200;
      calls.push({ to, at: clock.now().toISOString(), status });
      return new Response(idempotencyKey, { status, headers: { 'retry-after': '120' } });
    },
  };
  const { doors, schedules, driver, clock, sql, stop } = await startEngine({
    now: '2027-03-07T00:00:00Z',
    providers: [SendDigest, { provide: Mailer, useValue: mailer }],
  });
  await sql(TABLES);
  const users = [
    { id: 'tokyo', timeZone: 'Asia/Tokyo' },
    ...[1, 2, 3, 4, 5].map((n) => ({ id: `new-york-${n}`, timeZone: 'America/New_York' })),
  ];

  await doors.workspace('acme', async (tx) => {
    await tx.query(`INSERT INTO users (id, email) SELECT id, id || '@example.com' FROM unnest($1::text[]) id`, [
      users.map(({ id }) => id),
    ]);
    await schedules.putMany(
      tx,
      SendDigest,
      users.map((user) => ({
        owner: { type: 'user', id: user.id },
        timing: { kind: 'cron', expression: '0 8 * * MON', timeZone: user.timeZone },
      })),
    );
  });
  const runs = await driver.advance('P2W');
  const digests = await sql('SELECT DISTINCT user_id, week_of, message_id FROM digests');
  await stop();

  expect(runs.map(({ state }) => state)).toEqual(Array(12).fill('succeeded'));
  expect(digests).toHaveLength(12);
  expect(calls.map(({ at }) => at.slice(5, 19))).toEqual([
    ...['03-07T23:00:00', '03-07T23:02:00'],
    ...['00', '00', '01', '01', '02'].map((second) => `03-08T13:00:${second}`),
    '03-14T23:00:00',
    ...['00', '00', '01', '01', '02'].map((second) => `03-15T12:00:${second}`),
  ]);
});
