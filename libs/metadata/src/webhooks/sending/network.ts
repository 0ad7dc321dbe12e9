import { lookup } from 'node:dns/promises';
import { isIP, type Socket } from 'node:net';
import { buildConnector } from 'undici';

export interface Destination {
  protocol: string;
  /** For TLS to verify. It must not be resolved again. */
  hostname: string;
  port: string;
  /** Each has passed the guard. */
  addresses: string[];
}

/** All that webhooks ask of the outside. A test puts its own in its place. */
export abstract class WebhookNetwork {
  abstract resolve(hostname: string): Promise<string[]>;
  abstract connect(destination: Destination): Promise<Socket>;
}

export class SystemNetwork extends WebhookNetwork {
  /** Look-ups share a few threads, so one slow name gets only one of them. */
  private readonly resolving = new Map<string, Promise<string[]>>();

  resolve(hostname: string): Promise<string[]> {
    const answer =
      this.resolving.get(hostname) ??
      lookup(hostname, { all: true })
        .then((found) => found.map(({ address }) => address))
        .finally(() => this.resolving.delete(hostname));
    this.resolving.set(hostname, answer);
    return answer;
  }

  connect({ addresses, ...target }: Destination): Promise<Socket> {
    const checked = addresses.map((address) => ({ address, family: isIP(address) }));
    const connector = buildConnector({
      autoSelectFamily: true,
      maxCachedSessions: 0,
      lookup: (_name, _options, answer) => process.nextTick(answer, null, checked),
    });
    return new Promise((resolve, reject) => {
      connector(target, (...[error, socket]) => (error ? reject(error) : resolve(socket)));
    });
  }
}
