import type { EntityManager } from 'typeorm';
import { DEFAULT_PAGE_SIZE, InvalidInput, isId, type Page } from '#foundation';
import type { RecordQuery, StoredRecord } from '../records/record.js';
import type { StoredType } from '../types/object-type.js';
import { ANY_KEY, fieldNamed, toConditions, type Condition } from './conditions.js';
import { countMatches, sortMatches, walkKeys, walkRecords, type Found, type Place, type Search } from './search.sql.js';

/** Up to this many matches of one condition are read and sorted whole. */
const FEW = 2000;

/** In the order of `sort`, else of the first field that is filtered by a range, else of id. */
export async function findRecords(
  tx: EntityManager,
  type: StoredType,
  query: RecordQuery,
): Promise<Page<StoredRecord>> {
  const limit = query.limit ?? DEFAULT_PAGE_SIZE;
  const conditions = toConditions(type, query.filter ?? []);
  const descending = query.sort?.startsWith('-') ?? false;
  const sorted = query.sort ? fieldNamed(type, query.sort.replace(/^-/, ''), 'sort') : undefined;
  const slot = sorted?.slot ?? conditions.find(({ isExact }) => !isExact)?.slot;
  const order = `${type.id}${descending ? '-' : '+'}${slot ?? ''}`;
  const after = query.cursor ? fromCursor(query.cursor, order) : undefined;

  const own = conditions.find((condition) => condition.slot === slot);
  const others = conditions.filter((condition) => condition !== own);
  const base = { typeId: type.id, after, descending, count: limit + 1 };
  const found: Found[] = [];
  if (slot === undefined || own?.ranges === null) {
    found.push(...(await search(tx, { ...base, conditions, descending: false })));
  } else {
    const orderedBy = own ?? { slot, ranges: [ANY_KEY], isExact: false };
    if (after?.key !== null)
      found.push(...(await search(tx, { ...base, conditions: [orderedBy, ...others], orderedBy })));
    // Records without a value come last.
    if (found.length <= limit && !own && !sorted?.required) {
      const rest = {
        after: after?.key === null ? after : undefined,
        count: limit + 1 - found.length,
        descending: false,
      };
      found.push(
        ...(await search(tx, { ...base, ...rest, conditions: [...others, { slot, ranges: null, isExact: true }] })),
      );
    }
  }
  const last = found.length > limit ? found[limit - 1] : undefined;
  return { data: found.slice(0, limit), nextCursor: last ? toCursor(last, order) : null };
}

/** Statistics say nothing of one field of one type, so the index itself is asked which condition is the narrowest. */
async function search(tx: EntityManager, wanted: Search): Promise<Found[]> {
  const indexed = wanted.conditions.filter(({ ranges }) => ranges !== null);
  const inOrder = wanted.orderedBy ?? indexed.find(({ isExact }) => isExact);
  const rivals = indexed.filter((condition) => condition !== inOrder);
  let narrowest: Condition | undefined;
  let fewest = FEW;
  for (const condition of rivals) {
    const count = await countMatches(tx, wanted.typeId, condition, fewest);
    if (count < fewest) [narrowest, fewest] = [condition, count];
  }
  if (narrowest) return sortMatches(tx, wanted, narrowest);
  return inOrder ? walkKeys(tx, wanted, inOrder) : walkRecords(tx, wanted);
}

function toCursor({ id, key }: Place, order: string): string {
  return Buffer.from(`${order}/${id}${key === null ? '' : `/${key}`}`).toString('base64url');
}

function fromCursor(cursor: string, order: string): Place {
  const [given, id, ...key] = Buffer.from(cursor, 'base64url').toString().split('/');
  if (given !== order || !isId(id) || key.some((part) => part.includes('\0'))) {
    throw new InvalidInput('cursor', 'is not a cursor of this list in this order');
  }
  return { id, key: key.length > 0 ? key.join('/') : null };
}
