import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';

/** Resolves only the names that it is told, and connects only to its own receivers, whatever it is asked for. */
export class TestNetwork {
  names = new Map();
  resolved = [];
  dialled = [];
  private receivers = new Map();

  async resolve(hostname) {
    this.resolved.push(hostname);
    if (!this.names.has(hostname)) throw new Error(`${hostname} is not known`);
    return this.names.get(hostname);
  }

  async connect({ hostname, port }) {
    this.dialled.push(hostname);
    if (!this.receivers.has(port)) throw new Error('The connection was refused');
    const socket = connect(Number(port), '127.0.0.1');
    await once(socket, 'connect');
    return socket;
  }

  /** A server on loopback. Set `answer` to have it do other than answer 204. */
  async receiver() {
    const server = createServer(async (request, response) => {
      const body = Buffer.concat(await request.toArray()).toString();
      receiver.requests.push({ path: request.url, headers: request.headers, body });
      receiver.answer(response, JSON.parse(body));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const port = String(server.address().port);
    this.receivers.set(port, server);
    const receiver = {
      port,
      url: `http://127.0.0.1:${port}/hook`,
      requests: [],
      types: () => receiver.requests.map(({ body }) => JSON.parse(body).type),
      answer: (response) => response.writeHead(204).end(),
      answerWith(status, headers = {}, body = '') {
        receiver.answer = (response) => response.writeHead(status, headers).end(body);
      },
    };
    return receiver;
  }

  close() {
    for (const server of this.receivers.values()) server.close().closeAllConnections();
    this.receivers.clear();
  }
}
