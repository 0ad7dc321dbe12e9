import { HOUR, MINUTE, newId } from '#foundation';
import type { NoticeRow } from '../notice.js';

/** The least time between two messages about one kind and subject. */
export const QUIET_TIME = HOUR;

/** Causes that join a notice this soon after a message or an acknowledgement are the incident that people know of. */
const SAME_INCIDENT = 15 * MINUTE;

export type NoticeValues = Omit<NoticeRow, 'state'>;

/** Where the causes of one kind and subject stand, after some have changed. */
export interface Standing {
  kind: string;
  subject: string;
  cause_count: number;
  workspace_count: number;
  /** These two describe the causes that are left, or else those that came and went. */
  only_workspace: string | null;
  example: string | null;
  /** Null when causes have only ended or been reworded. */
  raised_at: Date | null;
}

/** `latest` is the unresolved notice, or one resolved within the quiet time, which a flapping cause opens again. */
export function follow(latest: NoticeValues | undefined, standing: Standing, now: Date): NoticeValues {
  const raisedAt = standing.raised_at;
  const before = latest ?? blankNotice(standing, now);
  const hasReturned = raisedAt !== null && before.resolved_at !== null;
  const isLater = raisedAt !== null && Number(raisedAt) - Number(before.known_at) > SAME_INCIDENT;
  const notice: NoticeValues = {
    ...before,
    ...(hasReturned && { acknowledged_at: null, acknowledged_by: null }),
    cause_count: standing.cause_count,
    workspace_count: standing.workspace_count,
    only_workspace: standing.only_workspace ?? before.only_workspace,
    example: standing.example ?? before.example,
    last_raised_at: raisedAt && raisedAt > before.last_raised_at ? raisedAt : before.last_raised_at,
    resolved_at: standing.cause_count > 0 ? null : now,
    has_news: before.has_news || hasReturned || isLater,
  };
  const mayTell = Number(now) - Number(notice.known_at) >= QUIET_TIME && (raisedAt !== null || !notice.resolved_at);
  return !latest || (notice.has_news && mayTell) ? announce(notice, now) : notice;
}

export function announce(notice: NoticeValues, now: Date): NoticeValues {
  return {
    ...notice,
    announcements: notice.announcements + 1,
    known_at: now,
    has_news: false,
    acknowledged_at: null,
    acknowledged_by: null,
  };
}

function blankNotice({ kind, subject, raised_at }: Standing, now: Date): NoticeValues {
  return {
    id: newId(now),
    kind,
    subject,
    only_workspace: '',
    example: '',
    cause_count: 0,
    workspace_count: 0,
    opened_at: raised_at ?? now,
    last_raised_at: raised_at ?? now,
    acknowledged_at: null,
    acknowledged_by: null,
    resolved_at: null,
    announcements: 0,
    known_at: now,
    has_news: false,
  };
}
