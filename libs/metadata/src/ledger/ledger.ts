import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { chunks, Clock, DEFAULT_PAGE_SIZE, newId, Refusal } from '#foundation';
import { fromCursor, toCursor, type Place } from './cursor.js';
import type { EventPage, EventQuery, NewEvent } from './event.js';
import { givePositions, insertEvents, lockHead, overtakingRemoval, readEvents, readHead } from './ledger.sql.js';

const EVENTS_PER_STATEMENT = 2000;
const POSITIONS_PER_ROUND = 2000;
const ROUNDS_PER_READ = 25;

@Injectable()
export class Ledger {
  constructor(private readonly clock: Clock) {}

  /** Appends events, and an outbox entry for each endpoint that subscribes, in the transaction of their change. */
  async append(tx: EntityManager, events: readonly NewEvent[]): Promise<void> {
    const now = this.clock.now();
    const identified = events.map(({ type, data }) => ({ id: newId(now), type, data }));
    for (const chunk of chunks(identified, EVENTS_PER_STATEMENT)) await insertEvents(tx, chunk, now);
  }

  /** Gives committed events their positions as it needs them, so one that commits late lands after every cursor. */
  async read(tx: EntityManager, { cursor, type, limit = DEFAULT_PAGE_SIZE }: EventQuery = {}): Promise<EventPage> {
    let head = await readHead(tx);
    const start = cursor === undefined ? { ...head, position: 0 } : fromCursor(cursor, head);
    const readOn = (after: number, count: number): ReturnType<typeof readEvents> =>
      readEvents(tx, { after, through: head.position, type, limit: count });

    const found = await readOn(start.position, limit + 1);
    for (let round = 0; round < ROUNDS_PER_READ && found.length <= limit && head.hasUnpositioned; round++) {
      const after = head.position;
      await lockHead(tx);
      await givePositions(tx, POSITIONS_PER_ROUND);
      head = await readHead(tx);
      found.push(...(await readOn(after, limit + 1 - found.length)));
    }
    // After the reading, so that a removal that commits meanwhile is seen too.
    if (cursor !== undefined) await refuseOvertaken(tx, start);

    const page = found.slice(0, limit);
    const last = found.length > limit ? page.at(-1) : undefined;
    return {
      data: page.map(({ id, type, data, occurredAt }) => ({ id, type, data, occurredAt })),
      nextCursor: toCursor({ ...head, position: last?.position ?? head.position }),
      hasMore: last !== undefined || head.hasUnpositioned,
    };
  }
}

async function refuseOvertaken(tx: EntityManager, place: Place): Promise<void> {
  const removals = await overtakingRemoval(tx, place);
  if (removals === null) return;
  throw new Refusal(410, 'Retention has removed events that came after this cursor. Go on from nextCursor.', {
    nextCursor: toCursor({ ...place, removals }),
  });
}
