import type { PageRequest } from '#foundation';
import { toWorkspaceId } from '../scopes.js';

export const NOTICE_STATES = ['open', 'acknowledged', 'resolved'] as const;

export type NoticeState = (typeof NOTICE_STATES)[number];

/** A call for a person's attention, about all the causes of one kind and subject. */
export interface Notice {
  id: string;
  kind: string;
  subject: string;
  state: NoticeState;
  /** Null when its causes are in several workspaces, or in none. */
  workspaceId: string | null;
  /** What one of its causes says, and how many others there are. */
  message: string;
  /** How many causes are left, and in how many workspaces. */
  causeCount: number;
  workspaceCount: number;
  openedAt: Date;
  lastRaisedAt: Date;
  acknowledgedAt: Date | null;
  acknowledgedBy: string | null;
  resolvedAt: Date | null;
}

export interface NoticeCause {
  workspaceId: string | null;
  ref: string | null;
  message: string;
  raisedAt: Date;
}

export interface NoticeFilter extends PageRequest {
  /** `unresolved` is open or acknowledged. */
  state?: NoticeState | 'unresolved';
  kind?: string;
  subject?: string;
}

export interface NoticeRow {
  id: string;
  kind: string;
  subject: string;
  state: NoticeState;
  only_workspace: string;
  example: string;
  cause_count: number;
  workspace_count: number;
  opened_at: Date;
  last_raised_at: Date;
  acknowledged_at: Date | null;
  acknowledged_by: string | null;
  resolved_at: Date | null;
  announcements: number;
  /** When people were last told, or said that they knew. */
  known_at: Date;
  /** Whether something has happened since then that they have yet to hear of. */
  has_news: boolean;
}

export function toNotice(row: NoticeRow): Notice {
  return {
    id: row.id,
    kind: row.kind,
    subject: row.subject,
    state: row.state,
    workspaceId: toWorkspaceId(row.only_workspace),
    message: messageOf(row),
    causeCount: row.cause_count,
    workspaceCount: row.workspace_count,
    openedAt: row.opened_at,
    lastRaisedAt: row.last_raised_at,
    acknowledgedAt: row.acknowledged_at,
    acknowledgedBy: row.acknowledged_by,
    resolvedAt: row.resolved_at,
  };
}

function messageOf({ example, cause_count: causes, workspace_count: workspaces }: NoticeRow): string {
  if (causes <= 1) return example;
  const where = workspaces > 1 ? ` in ${workspaces.toLocaleString('en')} workspaces` : '';
  return `${causes.toLocaleString('en')} causes${where}. One of them: ${example}`;
}
