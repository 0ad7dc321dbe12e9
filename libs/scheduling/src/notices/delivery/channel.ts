import type { Notice } from '../notice.js';
import type { ChannelName } from './deliveries.sql.js';

export interface Announcement {
  /** The same on every attempt, so that a receiver can drop a repeat. */
  id: string;
  deployment: string;
  notice: Notice;
}

export interface Channel {
  name: ChannelName;
  /** Rejects with a message that is safe to log and store. */
  send: (announcement: Announcement) => Promise<void>;
}

export function headline({ deployment, notice }: Announcement): string {
  const ended = notice.state === 'resolved' ? ' (since resolved)' : '';
  return `[${deployment}] ${notice.kind}: ${notice.subject}${ended}`;
}

export function details({ notice }: Announcement): string {
  return `Notice ${notice.id}${notice.workspaceId === null ? '' : `, workspace ${notice.workspaceId}`}`;
}
