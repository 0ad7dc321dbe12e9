import { RunHandler, Schedules, type Owner, type Run } from 'tickwork/scheduling';
import type { EntityManager } from 'typeorm';
import { Clock } from '#foundation';
import { Ledger } from '../../ledger/ledger.js';
import { liveData } from '../records/record.js';
import { toObjectType, type Rollout, type StoredType } from '../types/object-type.js';
import { holdType, storeRollout } from '../types/object-types.sql.js';
import { RecordSchedules } from './record-schedules.js';
import { lockPage, storePage } from './triggers.sql.js';

const PAGE_SIZE = 250;
/** A run starts no further page after this long, since a write to one of its records waits for it. */
const RUN_MILLISECONDS = 500;

export function rolloutOwner({ name }: StoredType): Owner {
  return { type: 'object-type', id: name };
}

/** Brings stored records in line with their changed type. Each run commits some pages, its place and the next run. */
@RunHandler('metadata.roll-out', { timeout: 'PT1M', attempts: 10 })
export class RolloutHandler {
  constructor(
    private readonly clock: Clock,
    private readonly ledger: Ledger,
    private readonly schedules: Schedules,
    private readonly recordSchedules: RecordSchedules,
  ) {}

  async handle({ tx, owner, scheduleId }: Run): Promise<{ done: number; total: number } | undefined> {
    const type = await holdType(tx, owner.id);
    if (type?.rollout?.scheduleId !== scheduleId || type.rollout.state === 'finished') return undefined;

    let { rollout } = type;
    const stopAt = performance.now() + RUN_MILLISECONDS;
    do rollout = await this.nextPage(tx, type, rollout);
    while (rollout.state === 'running' && performance.now() < stopAt);

    await storeRollout(tx, type.id, rollout);
    if (rollout.state === 'running') await this.schedules.trigger(tx, scheduleId);
    else await this.ledger.append(tx, [{ type: 'object-type.rolled-out', data: toObjectType({ ...type, rollout }) }]);
    return { done: rollout.done, total: rollout.total };
  }

  private async nextPage(tx: EntityManager, type: StoredType, rollout: Rollout): Promise<Rollout> {
    const page = await lockPage(tx, type.id, rollout.afterId, PAGE_SIZE);
    const transitions = page.map((old) => ({ old, record: { ...old, data: liveData(type, old.data) } }));
    await storePage(tx, type, await this.recordSchedules.align(tx, type, transitions, this.clock.now()));
    const done = rollout.done + page.length;
    if (page.length < PAGE_SIZE) return { ...rollout, state: 'finished', done, total: done, afterId: null };
    return { ...rollout, done, total: Math.max(done, rollout.total), afterId: page.at(-1)?.id ?? null };
  }
}
