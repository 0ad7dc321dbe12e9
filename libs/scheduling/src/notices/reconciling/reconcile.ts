import type { EntityManager } from 'typeorm';
import { queueDeliveries } from '../delivery/deliveries.sql.js';
import { lockNotices } from '../notices.sql.js';
import { announce, follow, QUIET_TIME, type NoticeValues, type Standing } from './lifecycle.js';
import { isBehind, latestNotices, noticesWithNews, readStandings, saveNotices, takeChanges } from './reconcile.sql.js';

const CHANGES_AT_ONCE = 100_000;

/** Brings the notices up to date with the causes, at a cost that follows what has changed, not how many there are. */
export async function reconcile(tx: EntityManager, now: Date): Promise<void> {
  const quietSince = new Date(Number(now) - QUIET_TIME);
  if (!(await isBehind(tx, quietSince))) return;
  await lockNotices(tx);
  const standings = await readStandings(tx, await takeChanges(tx, CHANGES_AT_ONCE));
  const latest = new Map((await latestNotices(tx, standings, quietSince)).map((notice) => [keyOf(notice), notice]));
  const followed = standings.map((standing) => follow(latest.get(keyOf(standing)), standing, now));
  await saveNotices(tx, followed);
  const reminders = (await noticesWithNews(tx, quietSince)).map((notice) => announce(notice, now));
  await saveNotices(tx, reminders);
  const isAnnounced = (notice: NoticeValues): boolean =>
    notice.announcements !== latest.get(keyOf(notice))?.announcements;
  await queueDeliveries(
    tx,
    [...followed.filter(isAnnounced), ...reminders].map(({ id }) => id),
    now,
  );
}

function keyOf({ kind, subject }: Pick<Standing, 'kind' | 'subject'>): string {
  return `${kind}\0${subject}`;
}
