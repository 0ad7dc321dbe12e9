import { isId } from './ids.js';
import { InvalidInput } from './refusals.js';

export const DEFAULT_PAGE_SIZE = 100;
export const MAX_PAGE_SIZE = 1000;

export interface PageRequest {
  limit?: number;
  cursor?: string;
}

export interface Page<Item> {
  data: Item[];
  nextCursor: string | null;
}

/** One page of a list in order of id. `read` gets the id to go on from, and how many rows to read. */
export async function pageById<Item extends { id: string }>(
  { limit = DEFAULT_PAGE_SIZE, cursor }: PageRequest,
  read: (afterId: string | null, count: number) => Promise<Item[]>,
): Promise<Page<Item>> {
  if (!Number.isInteger(limit) || limit < 1 || limit > MAX_PAGE_SIZE) {
    throw new InvalidInput('limit', `must be a whole number from 1 to ${MAX_PAGE_SIZE}`);
  }
  if (cursor !== undefined && !isId(cursor)) throw new InvalidInput('cursor', 'is not a cursor of this list');
  const items = await read(cursor ?? null, limit + 1);
  const data = items.slice(0, limit);
  return { data, nextCursor: items.length > limit ? (data.at(-1)?.id ?? null) : null };
}
