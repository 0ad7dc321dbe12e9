import { once } from 'node:events';
import { Agent, request, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';

// `fetch` costs several times the CPU, which the service under test would lose.
const agent = new Agent({ keepAlive: true });

/** Calls the api with one key. Any answer but a success throws, so a refusal is never timed as work. */
export class Client {
  readonly url: string;
  private readonly key: string;

  constructor(url: string, key: string) {
    this.url = url;
    this.key = key;
  }

  get<Answer>(path: string): Promise<Answer> {
    return this.send('GET', path);
  }

  post<Answer>(path: string, body: object = {}, headers?: Record<string, string>): Promise<Answer> {
    return this.send('POST', path, JSON.stringify(body), { 'content-type': 'application/json', ...headers });
  }

  async send<Answer>(method: string, path: string, body?: string, headers?: Record<string, string>): Promise<Answer> {
    const sent = request(this.url + path, {
      agent,
      method,
      headers: { authorization: `Bearer ${this.key}`, ...headers },
    });
    const [response] = (await once(sent.end(body), 'response')) as [IncomingMessage];
    const answer = await text(response);
    if (response.statusCode! >= 300) throw new Error(`${method} ${path} answered ${response.statusCode}: ${answer}`);
    return JSON.parse(answer || 'null');
  }
}
