import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTcpServer } from 'node:net';
import { json, text } from 'node:stream/consumers';
import { afterEach, expect, jest, test } from '@jest/globals';
import { SMTPServer } from 'smtp-server';
import { DAY, MINUTE, SECOND } from '#foundation';
import { useInstallation } from './process.js';

const site = useInstallation();
const servers = [];

afterEach(() => {
  for (const server of servers.splice(0)) {
    server.closeAllConnections?.();
    server.close();
  }
});

async function listen(server) {
  servers.push(server);
  const listener = server.listen(0, '127.0.0.1');
  await once(listener, 'listening');
  return `127.0.0.1:${listener.address().port}`;
}

/** A status of 0 never answers. */
async function receiver(status = 200) {
  const hook = Object.assign(new EventEmitter(), { status, requests: [], url: '' });
  const server = createServer(async (request, response) => {
    hook.requests.push({ path: request.url, headers: request.headers, body: await json(request) });
    hook.emit('request', response);
    if (hook.status) response.writeHead(hook.status, { location: '/moved' }).end();
  });
  hook.url = `http://${await listen(server)}/s3cret`;
  return hook;
}

async function mailbox(password = 's3cret', tls = {}) {
  const mails = [];
  const server = new SMTPServer({
    disabledCommands: ['STARTTLS'],
    ...tls,
    disableReverseLookup: true,
    allowInsecureAuth: true,
    onAuth: (auth, _, done) =>
      auth.password === password ? done(null, { user: 'ops' }) : done(new Error(`Not ${auth.password}`)),
    onData: async (stream, { envelope }, done) => {
      mails.push({ to: envelope.rcptTo.map(({ address }) => address), source: await text(stream) });
      done();
    },
  });
  return { mails, email: emailAt(await listen(server)) };
}

const emailAt = (host) => ({
  smtpUrl: `smtp://ops:s3cret@${host}`,
  from: 'Tickwork <tickwork@example.com>',
  to: 'a@example.com, b@example.com',
});

test('each channel gets one message, however many processes look', async () => {
  const [hook, slack, { mails, email }] = await Promise.all([receiver(), receiver(), mailbox()]);
  const options = { webhookUrl: hook.url.replace('//', '//ops:p%40ss@'), slackUrl: slack.url, email };
  const processes = await Promise.all([1, 2, 3].map(() => site.start(options)));
  await processes[0].raise('a');
  await Promise.all(processes.map((process) => process.check()));
  site.clock.move(DAY);
  await processes[0].check();
  const [notice] = await processes[0].list();
  expect(hook.requests).toMatchObject([
    {
      path: '/s3cret',
      headers: { authorization: `Basic ${btoa('ops:p@ss')}`, 'idempotency-key': `${notice.id}.1` },
      body: { id: `${notice.id}.1`, deployment: 'live', notice: JSON.parse(JSON.stringify(notice)) },
    },
  ]);
  expect(slack.requests).toMatchObject([
    { body: { text: `[live] sync-failed: crm\nIt broke\nNotice ${notice.id}, workspace a` } },
  ]);
  expect(mails).toEqual([
    {
      to: ['a@example.com', 'b@example.com'],
      source: expect.stringMatching(/Subject: \[live\] sync-failed: crm\r\n.*It broke/s),
    },
  ]);
  expect(site.log).toHaveLength(1);
});

test("users' text stays text in Slack, mail headers and the log", async () => {
  const [slack, { mails, email }] = await Promise.all([receiver(), mailbox()]);
  const app = await site.start({ slackUrl: slack.url, email });
  await app.raise('a', {
    subject: 'crm\r\nBcc: c@example.com',
    message: `<!channel> & <https://example.com|here>${'x'.repeat(5000)}`,
  });
  await app.check();
  const { body } = slack.requests[0];
  expect(body).toMatchObject({ mrkdwn: false, text: expect.stringContaining('&lt;!channel&gt; &amp; &lt;https') });
  expect(body.blocks.map(({ text }) => text.type)).toEqual(['plain_text', 'plain_text', 'plain_text']);
  expect(body.blocks[1].text.text).toHaveLength(3000);
  expect(mails[0].to).toHaveLength(2);
  expect(mails[0].source).not.toMatch(/^Bcc/m);
  expect(site.log[0]).not.toContain('\n');
});

test.each([
  ['smtps', { secure: true }],
  ['smtp', { disabledCommands: [], allowInsecureAuth: false }],
])('mail goes over TLS with %s, and not to a server that cannot be trusted', async (scheme, tls) => {
  // The server warns that its built-in certificate is public.
  jest.spyOn(console, 'error').mockImplementationOnce(() => undefined);
  const { mails, email } = await mailbox('s3cret', tls);
  servers[0].on('error', () => undefined);
  const smtpUrl = email.smtpUrl.replace('smtp', scheme);
  const wary = await site.start({ email: { ...email, smtpUrl } });
  await wary.raise('a');
  await wary.check();
  expect([mails.length, site.log.join()]).toEqual([0, expect.stringContaining('certificate')]);
  site.clock.move(MINUTE);
  await (await site.start({ email: { ...email, smtpUrl: `${smtpUrl}?tls.rejectUnauthorized=false` } })).check();
  expect(mails).toHaveLength(1);
});

test('a failing channel backs off alone, is reported on the others, and catches up', async () => {
  const [hook, slack] = await Promise.all([receiver(503), receiver()]);
  const app = await site.start({ webhookUrl: hook.url, slackUrl: slack.url });
  await app.raise('a');
  const attempts = [];
  for (const seconds of [0, 7, 3, 14, 6, 40, 80, 0]) {
    site.clock.move(seconds * SECOND);
    await app.check();
    attempts.push(hook.requests.length);
  }
  expect(attempts).toEqual([1, 1, 2, 2, 3, 4, 5, 5]);
  expect(slack.requests.map(({ body }) => body.text.split('\n')[0])).toEqual([
    '[live] sync-failed: crm',
    '[live] delivery-failed: webhook',
  ]);
  hook.status = 204;
  for (let round = 0; round < 2; round++) {
    site.clock.move(15 * MINUTE);
    await app.check();
  }
  expect(hook.requests).toHaveLength(6);
  expect(new Set(hook.requests.map(({ body }) => body.id)).size).toBe(1);
  expect(await app.list({ kind: 'delivery-failed' })).toMatchObject([
    { state: 'resolved', message: expect.stringContaining('answered 503') },
  ]);
  expect(JSON.stringify([site.log, await app.list()])).not.toContain('s3cret');
});

test('a redirect and a refused login are failures, and no secret is logged', async () => {
  const [hook, { email }] = await Promise.all([receiver(302), mailbox('another')]);
  const app = await site.start({ webhookUrl: hook.url, email });
  await app.raise('a');
  await app.check();
  expect(hook.requests).toHaveLength(1);
  expect(site.log.join()).toContain('answered 302');
  expect(site.log.join()).toContain('login refused, 535');
  expect(site.log.join()).not.toContain('s3cret');
});

test('servers that never answer time out, and their connections are closed', async () => {
  const hook = await receiver(0);
  const silent = createTcpServer();
  const closed = once(silent, 'connection').then(([socket]) => once(socket.resume(), 'close'));
  const app = await site.start({ webhookUrl: hook.url, email: emailAt(await listen(silent)), timeout: 500 });
  await app.raise('a');
  await app.check();
  await closed;
  expect(site.log.filter((line) => line.includes('did not answer within 500 ms'))).toHaveLength(2);
});

test('the timer sends with no transaction open, and stops with the module', async () => {
  const hook = await receiver(0);
  const other = await site.start();
  await other.raise('a');
  // A process that lacks the channel announces the notice first.
  await other.check();
  const app = await site.start({ webhookUrl: hook.url }, { runsTimers: true });
  site.clock.move(5 * SECOND);
  const [response] = await once(hook, 'request');
  expect(
    await site.sql(
      `SELECT query FROM pg_stat_activity WHERE datname = current_database() AND state = 'idle in transaction'`,
    ),
  ).toEqual([]);
  response.end();
  await app.module.close();
  expect(site.clock.timers.size).toBe(0);
  expect(await site.sql(`SELECT FROM tickwork.notice_deliveries WHERE channel = 'webhook'`)).toEqual([]);
});

test('a message is given up a day after its notice was resolved', async () => {
  const hook = await receiver(500);
  const app = await site.start({ webhookUrl: hook.url });
  await app.raise('a');
  await app.clear('a');
  for (let round = 0; round < 5; round++) {
    await app.check();
    site.clock.move(15 * MINUTE);
  }
  expect(await app.list({ state: 'open' })).toMatchObject([{ kind: 'delivery-failed' }]);
  site.clock.move(DAY);
  await app.check();
  expect(hook.requests).toHaveLength(5);
  expect(await app.list({ state: 'open' })).toEqual([]);
});

test.each([
  [
    { webhookUrl: 'example.com/s3cret' },
    'options.notices.webhookUrl must be a URL that starts with http:// or https://',
  ],
  [{ slackURL: 'x' }, 'options.notices.slackURL is not known; did you mean slackUrl?'],
  [{ email: { ...emailAt('h'), smtpUrl: 'http://h' } }, 'options.notices.email.smtpUrl must be a URL'],
  [{ email: { ...emailAt('h'), to: 'ops' } }, 'options.notices.email.to must be an email address'],
  [{ overdueAfter: 5 }, 'options.notices.overdueAfter must be between'],
])('%j stops start-up', async (options, message) => {
  await expect(site.start(options)).rejects.toThrow(message);
});
