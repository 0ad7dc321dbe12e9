import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Clock, InvalidInput, pageById, refuseUnknown, type Page, type PageRequest } from '#foundation';
import { oneOf, shortText, stableName } from '../checks.js';
import { pageOfCauses } from './cause-pages.js';
import { raiseCauses, type Cause } from './causes.js';
import { NOTICE_STATES, toNotice, type Notice, type NoticeCause, type NoticeFilter } from './notice.js';
import { acknowledgeNotice, clearOwnCauses, listNotices, readNotice } from './notices.sql.js';
import { reconcile } from './reconciling/reconcile.js';

/** Raising and clearing work in any transaction that can write. The rest is for operators, behind the system door. */
@Injectable()
export class Notices {
  constructor(private readonly clock: Clock) {}

  /** Raising the same kind, subject and ref again in one workspace only replaces the message. */
  async raise(tx: EntityManager, cause: Cause): Promise<void> {
    refuseUnknown(cause, ['kind', 'subject', 'workspaceId', 'ref', 'message'], '');
    checkIdentity(cause);
    if (typeof cause.message !== 'string' || cause.message === '') throw new InvalidInput('message', 'must be text');
    await raiseCauses(tx, [cause], this.clock.now());
  }

  /** Ends a cause in the transaction's workspace. Without `ref`, ends all of that kind and subject there. */
  async clear(tx: EntityManager, cause: Omit<Cause, 'message'>): Promise<void> {
    refuseUnknown(cause, ['kind', 'subject', 'workspaceId', 'ref', 'message'], '');
    checkIdentity(cause);
    await clearOwnCauses(tx, cause);
  }

  /** Newest first. */
  async list(tx: EntityManager, filter: NoticeFilter = {}): Promise<Page<Notice>> {
    refuseUnknown(filter, ['state', 'kind', 'subject', 'limit', 'cursor'], '');
    if (filter.state !== undefined) oneOf(filter.state, 'state', [...NOTICE_STATES, 'unresolved']);
    if (filter.kind !== undefined) shortText(filter.kind, 'kind');
    if (filter.subject !== undefined) shortText(filter.subject, 'subject');
    return pageById(filter, async (afterId, count) => {
      await reconcile(tx, this.clock.now());
      return (await listNotices(tx, filter, afterId, count)).map(toNotice);
    });
  }

  async get(tx: EntityManager, id: string): Promise<Notice> {
    await reconcile(tx, this.clock.now());
    return toNotice(await readNotice(tx, id));
  }

  /** The causes that are left, by workspace. The cursor is not an id. */
  async causes(tx: EntityManager, id: string, page: PageRequest = {}): Promise<Page<NoticeCause>> {
    refuseUnknown(page, ['limit', 'cursor'], '');
    return pageOfCauses(tx, await this.get(tx, id), page);
  }

  /** Records who is seeing to an open notice. One that is already acknowledged or resolved stays as it is. */
  async acknowledge(tx: EntityManager, id: string, by: string): Promise<Notice> {
    const name = shortText(typeof by === 'string' ? by.trim() : by, 'by');
    await this.get(tx, id);
    await acknowledgeNotice(tx, id, name, this.clock.now());
    return toNotice(await readNotice(tx, id));
  }
}

function checkIdentity({ kind, subject, workspaceId, ref }: Omit<Cause, 'message'>): void {
  stableName(kind, 'kind');
  shortText(subject, 'subject');
  if (workspaceId !== undefined) shortText(workspaceId, 'workspaceId');
  if (ref !== undefined) shortText(ref, 'ref');
}
