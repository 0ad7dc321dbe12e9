import { RunHandler, Schedules, type SteppedRun } from 'tickwork/scheduling';
import type { EntityManager } from 'typeorm';
import { Clock, SECOND } from '#foundation';
import { SigningSecrets } from '../../endpoints/signing-secrets.js';
import { isSuccess, Sender } from '../sending/sender.js';
import { signWebhook } from '../sending/signature.js';
import { handBack, keepToIndexes, readDueEntries, readRecipient } from './delivery.sql.js';
import type { Attempted, Entry, Recipient } from './delivery.sql.js';
import { Recorder } from './recorder.js';
import { isUnavailable } from './retry-policy.js';

const REQUESTS_AT_ONCE = 16;
/** No request of a page starts later than this, so that the log keeps up with a slow endpoint. */
const PAGE_TIME = 2 * SECOND;
/** After this a run makes room for others, and the dispatcher starts the next. */
const TURN = 15 * SECOND;

interface Batch {
  endpoint: Recipient;
  entries: Entry[];
}

/** Sends one endpoint's due entries, page by page. An endpoint's failures are its entries', never the run's. */
@RunHandler('metadata.deliver-webhooks', { timeout: 'PT2M', breaker: false, pauseAfter: null })
export class DeliverWebhooks {
  constructor(
    private readonly clock: Clock,
    private readonly schedules: Schedules,
    private readonly secrets: SigningSecrets,
    private readonly sender: Sender,
    private readonly recorder: Recorder,
  ) {}

  async perform(run: SteppedRun): Promise<unknown> {
    const claim = { id: run.owner.id, scheduleId: run.scheduleId };
    const turnEnds = this.clock.now().getTime() + TURN;
    const counts = { delivered: 0, failed: 0 };

    let batch = await run.read(async (tx) => {
      await keepToIndexes(tx);
      return this.nextBatch(tx, await readRecipient(tx, claim));
    });
    while (batch) {
      const { url } = batch.endpoint;
      const attempts = await this.send(run, batch);
      for (const { status } of attempts) counts[isSuccess(status) ? 'delivered' : 'failed']++;
      batch = await run.checkpoint(async (tx) => {
        await keepToIndexes(tx);
        const locked = await readRecipient(tx, claim, 'FOR NO KEY UPDATE');
        const endpoint = locked && (await this.recorder.record(tx, locked, url, attempts));
        return this.clock.now().getTime() < turnEnds ? this.nextBatch(tx, endpoint) : undefined;
      });
    }
    return run.commit(async (tx) => {
      if (await handBack(tx, claim)) await this.schedules.removeByOwner(tx, run.owner, { handler: DeliverWebhooks });
      return counts;
    });
  }

  private async nextBatch(tx: EntityManager, endpoint: Recipient | undefined): Promise<Batch | undefined> {
    const now = this.clock.now();
    if (!endpoint || endpoint.disabledReason !== null || (endpoint.restingUntil ?? now) > now) return undefined;
    const entries = await readDueEntries(tx, endpoint.id, now);
    return entries.length > 0 ? { endpoint, entries } : undefined;
  }

  /** Attempts at least the first entry. Those that it does not reach stay due. */
  private async send({ workspaceId, signal }: SteppedRun, { endpoint, entries }: Batch): Promise<Attempted[]> {
    const keys = this.secrets.keys(workspaceId, endpoint.secrets);
    const url = new URL(endpoint.url);
    const pageEnds = this.clock.now().getTime() + PAGE_TIME;
    const waiting = entries.values();
    const attempts: Attempted[] = [];
    let enough = false;

    const sendInTurn = async (): Promise<void> => {
      for (const { eventId, type, occurredAt, data, attempts: before } of waiting) {
        if (enough || signal.aborted) return;
        const body = `{"id":"${eventId}","type":${JSON.stringify(type)},"timestamp":"${occurredAt.toISOString()}","data":${data}}`;
        const startedAt = this.clock.now();
        const answer = await this.sender.post(url, signWebhook(keys, eventId, startedAt, body), body);
        const endedAt = this.clock.now().getTime();
        attempts.push({ eventId, number: before + 1, startedAt, durationMs: endedAt - startedAt.getTime(), ...answer });
        enough ||= isUnavailable(answer) || endedAt >= pageEnds;
      }
    };
    await Promise.all(Array.from({ length: REQUESTS_AT_ONCE }, sendInTurn));
    return attempts;
  }
}
