import { InvalidInput } from '#foundation';

/** A place in a workspace's ledger, and how many removals its reader had been through when it got there. */
export interface Place {
  workspaceId: string;
  position: number;
  removals: number;
}

export function toCursor({ workspaceId, position, removals }: Place): string {
  return Buffer.from(`${workspaceId}/${position}/${removals}`).toString('base64url');
}

/** Refuses a cursor that the ledger whose end is `head` cannot have given out. */
export function fromCursor(cursor: string, head: Place): Place {
  const parts = /^(.+)\/(\d{1,15})\/(\d{1,9})$/.exec(Buffer.from(cursor, 'base64url').toString());
  if (parts?.[1] !== head.workspaceId) throw new InvalidInput('cursor', 'is not a cursor of this ledger');
  const place = { workspaceId: head.workspaceId, position: Number(parts[2]), removals: Number(parts[3]) };
  if (place.position > head.position || place.removals > head.removals) {
    throw new InvalidInput('cursor', 'lies past the end of this ledger, as it does after an older backup is restored');
  }
  return place;
}
