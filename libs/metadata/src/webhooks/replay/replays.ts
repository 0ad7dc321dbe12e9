import { Injectable } from '@nestjs/common';
import { ApiProperty } from '@nestjs/swagger';
import { Schedules } from 'tickwork/scheduling';
import type { EntityManager } from 'typeorm';
import { Clock, Conflict, InvalidInput, IsId, IsText, lowestId, MayBeLeftOut, newId, toInstant } from '#foundation';
import { asOwner } from '../../endpoints/endpoint.js';
import { requireLocked } from '../../endpoints/endpoints.sql.js';
import { lockHead } from '../../ledger/ledger.sql.js';
import { keepToIndexes } from '../delivery/delivery.sql.js';
import { WebhookNotices } from '../delivery/webhook-notices.js';
import { ReplayEvents } from './replay.handler.js';
import { deleteReplay, queuePage, readReplay, storeReplay, type IdRange } from './replay.sql.js';

export class ReplayRequest {
  @MayBeLeftOut('The instant at which the range starts. Give this or `eventId`.')
  @IsText()
  from?: string;

  @MayBeLeftOut('The instant before which the range ends. By default it takes in the present.')
  @IsText()
  to?: string;

  @MayBeLeftOut('One event, in place of a range.')
  @IsId()
  eventId?: string;
}

export class ReplayStarted {
  @ApiProperty({ description: 'How many events are in the outbox so far.' })
  queued!: number;

  @ApiProperty({ description: 'Whether more of the range is being queued in the background.' })
  replaying!: boolean;
}

@Injectable()
export class Replays {
  constructor(
    private readonly clock: Clock,
    private readonly schedules: Schedules,
    private readonly notices: WebhookNotices,
  ) {}

  /** Sends the endpoint those events of a range that it subscribes to. Once this commits, retention leaves them. */
  async start(tx: EntityManager, endpointId: string, request: ReplayRequest): Promise<ReplayStarted> {
    const now = this.clock.now();
    const range = toIdRange(request, now);
    // Waits for a removal in flight, and makes the next one wait until it can see this replay.
    await lockHead(tx);
    const id = await requireLocked(tx, endpointId);
    if (await readReplay(tx, id)) throw new Conflict('A replay to this endpoint is still being queued: wait for it');
    await keepToIndexes(tx);
    const { queued, nextId } = await queuePage(tx, id, range, now);
    await this.notices.entriesChanged(tx, id);
    if (nextId) {
      await storeReplay(tx, newId(now), id, { ...range, firstId: nextId });
      await this.schedules.put(tx, ReplayEvents, {
        owner: asOwner(id),
        timing: { kind: 'once', at: now.toISOString() },
      });
    }
    return { queued, replaying: nextId !== null };
  }

  /** Needs the endpoint's lock. */
  async stop(tx: EntityManager, endpointId: string): Promise<void> {
    await deleteReplay(tx, endpointId);
    await this.schedules.removeByOwner(tx, asOwner(endpointId), { handler: ReplayEvents });
  }
}

function toIdRange({ from, to, eventId }: ReplayRequest, now: Date): IdRange {
  if (eventId) {
    if (from || to) throw new InvalidInput('eventId', 'cannot be combined with from or to');
    return { firstId: eventId, lastId: eventId };
  }
  if (!from) throw new InvalidInput('from', 'is needed, unless eventId is given');
  const start = toInstant(from, 'from');
  const end = to ? toInstant(to, 'to').getTime() : Infinity;
  if (end <= start.getTime()) throw new InvalidInput('to', 'must be after from');
  return { firstId: lowestId(start), lastId: lowestId(new Date(Math.min(end, now.getTime() + 1))) };
}
