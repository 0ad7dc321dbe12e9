import { RunHandler, Schedules, type SteppedRun } from 'tickwork/scheduling';
import type { EntityManager } from 'typeorm';
import { Clock } from '#foundation';
import { lockEndpoint } from '../../endpoints/endpoints.sql.js';
import { keepToIndexes } from '../delivery/delivery.sql.js';
import { WebhookNotices } from '../delivery/webhook-notices.js';
import { deleteReplay, queuePage, readReplay, storeReplay } from './replay.sql.js';

/** Turns the rest of a long replay into outbox entries. Each page commits with how far it has got. */
@RunHandler('metadata.replay-events', { timeout: 'PT1H', attempts: 20, concurrency: 4 })
export class ReplayEvents {
  constructor(
    private readonly clock: Clock,
    private readonly schedules: Schedules,
    private readonly notices: WebhookNotices,
  ) {}

  async perform({ owner, checkpoint }: SteppedRun): Promise<void> {
    const step = async (tx: EntityManager): Promise<boolean> => {
      await keepToIndexes(tx);
      const replay = (await lockEndpoint(tx, owner.id)) && (await readReplay(tx, owner.id));
      if (!replay) return false;
      const { nextId } = await queuePage(tx, owner.id, replay, this.clock.now());
      await this.notices.entriesChanged(tx, owner.id);
      if (nextId) {
        await storeReplay(tx, replay.id, owner.id, { ...replay, firstId: nextId });
        return true;
      }
      await deleteReplay(tx, owner.id);
      await this.schedules.removeByOwner(tx, owner, { handler: ReplayEvents });
      return false;
    };
    while (await checkpoint(step));
  }
}
