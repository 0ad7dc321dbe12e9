// The endpoint's process. It keeps what it is sent, and checks it once the timing is over.
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Webhook } from 'standardwebhooks';

const expected = Number(process.argv[2]);
const received: [body: string, headers: Record<string, string>][] = [];

const server = createServer((request, response) => {
  let body = '';
  request.setEncoding('utf8');
  request.on('data', (chunk: string) => (body += chunk));
  request.on('end', () => {
    const count = received.push([body, request.headers as Record<string, string>]);
    response.writeHead(204).end();
    if (count === 1) process.send!({ first: true });
    if (count === expected) process.send!({ all: true });
  });
});
server.listen({ host: '127.0.0.1', port: 0, backlog: 2048 }, () => {
  process.send!({ port: (server.address() as AddressInfo).port });
});

process.on('message', (secret: string) => {
  const webhook = new Webhook(secret);
  const ids = received.map(([body, headers]) => (webhook.verify(body, headers) as { id: string }).id);
  process.send!({ ids: ids.sort() });
});
process.on('disconnect', () => process.exit());
