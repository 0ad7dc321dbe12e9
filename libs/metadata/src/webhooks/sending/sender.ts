import type { Socket } from 'node:net';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Agent, type buildConnector, type Dispatcher } from 'undici';
import { Clock, describeError, SECOND } from '#foundation';
import { AddressGuard, literalAddress } from './address-guard.js';
import { WebhookNetwork } from './network.js';

const TIMEOUT = 15 * SECOND;
const BYTES_READ = 64 * 1024;
const CHARACTERS_KEPT = 500;

export interface Answer {
  /** Null if none came. */
  status: number | null;
  /** Null for a success. Else the error, or the start of the answer's body. */
  detail: string | null;
  retryAfter?: string;
}

export function isSuccess(status: number | null): boolean {
  return status !== null && status >= 200 && status < 300;
}

/** Posts over kept-alive connections, each of which has passed the guard. It follows no redirect. */
@Injectable()
export class Sender implements OnApplicationShutdown {
  private readonly agent = new Agent({
    connect: (target, done): void => {
      this.connect(target).then(
        (socket) => done(null, socket),
        (error: Error) => done(error, null),
      );
    },
  });

  constructor(
    private readonly clock: Clock,
    private readonly guard: AddressGuard,
    private readonly network: WebhookNetwork,
  ) {}

  onApplicationShutdown(): Promise<void> {
    return this.agent.destroy();
  }

  /** Never rejects. Once a status has come it stands, whatever becomes of the body. */
  post(url: URL, headers: Record<string, string>, body: string): Promise<Answer> {
    return new Promise((resolve) => {
      const chunks: Buffer[] = [];
      let [status, size]: [number | null, number] = [null, 0];
      let retryAfter: string | undefined;
      let request: Dispatcher.DispatchController | undefined;
      let givenUp: Error | undefined;

      const end = (error?: Error): void => {
        cancelTimeout();
        if (isSuccess(status)) return resolve({ status, detail: null });
        const text = status === null ? error : Buffer.concat(chunks).toString();
        resolve({ status, retryAfter, detail: text ? describeError(text, CHARACTERS_KEPT) : '' });
      };
      const giveUp = (why: string): void => {
        end((givenUp = new Error(why)));
        request?.abort(givenUp);
      };
      const cancelTimeout = this.clock.after(TIMEOUT, () => giveUp(`No answer within ${TIMEOUT / SECOND} seconds`));

      this.agent.dispatch(
        { origin: url.origin, path: url.pathname + url.search, method: 'POST', headers, body },
        {
          onRequestStart: (controller) => {
            request = controller;
            if (givenUp) controller.abort(givenUp);
          },
          onResponseStart: (_, code, answered) => {
            if (code >= 200) [status, retryAfter] = [code, answered['retry-after']?.toString()];
          },
          onResponseData: (_, chunk) => {
            chunks.push(chunk);
            if ((size += chunk.length) > BYTES_READ) giveUp('The answer is too long');
          },
          onResponseEnd: () => end(),
          onResponseError: (_, error) => end(error),
        },
      );
    });
  }

  private async connect({ protocol, hostname, port }: buildConnector.Options): Promise<Socket> {
    const literal = literalAddress(hostname);
    const addresses = literal ? [literal] : await this.network.resolve(hostname);
    // It names no address, which would tell a workspace about the operator's network.
    const refusal = (): Error => new Error(`${hostname} leads to an address that is not public, so nothing was sent`);
    if (addresses.length === 0) throw new Error(`${hostname} has no address`);
    if (!addresses.every((address) => this.guard.allows(address))) throw refusal();
    const socket = await this.network.connect({ protocol, hostname, port, addresses });
    if (this.guard.allows(socket.remoteAddress)) return socket;
    socket.destroy();
    throw refusal();
  }
}
