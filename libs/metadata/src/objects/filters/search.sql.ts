import type { EntityManager } from 'typeorm';
import { onlyRow, rows } from '#foundation';
import type { StoredRecord } from '../records/record.js';
import { NIL_ID, RECORD_COLUMNS } from '../records/records.sql.js';
import { isBefore, type Condition } from './conditions.js';

// Lateral and scalar subqueries fix each plan. A limit that the planner cannot see makes it choose the ordered scan.

export interface Place {
  id: string;
  /** Null in order of id. */
  key: string | null;
}

export type Found = StoredRecord & Place;

export interface Search {
  typeId: string;
  conditions: Condition[];
  /** One of the conditions. Without it, the order is that of id. */
  orderedBy?: Condition;
  descending: boolean;
  after?: Place;
  count: number;
}

class Statement {
  readonly parameters: unknown[];

  constructor(typeId: string) {
    this.parameters = [typeId];
  }

  bind(value: unknown, type: string): string {
    return `$${this.parameters.push(value)}::${type}`;
  }

  limit(count: number): string {
    return `LIMIT (SELECT ${this.bind(count, 'integer')})`;
  }

  /** `expression` of a record's key, or null if it has none. */
  ofKey(expression: string, slot: number, recordId: string): string {
    return `(SELECT ${expression} FROM metadata.record_keys
      WHERE type_id = $1 AND record_id = ${recordId} AND slot = ${this.bind(slot, 'integer')})`;
  }

  holds(conditions: Condition[], recordId: string): string {
    const checks = conditions.map(({ slot, ranges }) => {
      if (!ranges) return `${this.ofKey('true', slot, recordId)} IS NULL`;
      const within = ranges.map(
        ([low, high]) => `key >= ${this.bind(low, 'text')} AND key < ${this.bind(high, 'text')}`,
      );
      return this.ofKey(within.join(' OR ') || 'false', slot, recordId);
    });
    return checks.join(' AND ') || 'true';
  }

  /** The `id` and `key` of all that meet a condition. */
  matches({ slot, ranges }: Condition): string {
    const [lows, highs] = [0, 1].map((end) =>
      this.bind(
        ranges?.map((range) => range[end]),
        'text[]',
      ),
    );
    return `SELECT found.* FROM unnest(${lows}, ${highs}) AS span (low, high), LATERAL (
      SELECT record_id AS id, key FROM metadata.record_keys
      WHERE type_id = $1 AND slot = ${this.bind(slot, 'integer')} AND key >= low AND key < high
      ORDER BY key LIMIT (SELECT NULL::integer)) found`;
  }

  /** The records of the first of `places`, which has `id` and `key`. */
  page(tx: EntityManager, places: string, { descending, count }: Search): Promise<Found[]> {
    const order = descending ? 'key DESC, id DESC' : 'key, id';
    const sql = `SELECT record.*, key FROM (SELECT key, id AS record_id FROM (${places}) places ORDER BY ${order} ${this.limit(count)}) page,
      LATERAL (SELECT ${RECORD_COLUMNS} FROM metadata.records WHERE type_id = $1 AND id = record_id LIMIT 1) record
      ORDER BY ${order}`;
    return rows(tx, sql, this.parameters);
  }
}

export async function countMatches(
  tx: EntityManager,
  typeId: string,
  condition: Condition,
  most: number,
): Promise<number> {
  const statement = new Statement(typeId);
  const sql = `SELECT count(*)::integer FROM (${statement.matches(condition)} ${statement.limit(most)}) matches`;
  return (await onlyRow<{ count: number }>(tx, sql, statement.parameters)).count;
}

/** Reads all the matches of a narrow condition, and sorts them. */
export function sortMatches(tx: EntityManager, search: Search, narrow: Condition): Promise<Found[]> {
  const { typeId, conditions, orderedBy, descending, after } = search;
  const statement = new Statement(typeId);
  const key = orderedBy ? statement.ofKey('key', orderedBy.slot, 'match.id') : 'NULL::text';
  const others = statement.holds(
    conditions.filter((condition) => condition !== narrow),
    'match.id',
  );
  const afterId = statement.bind(after?.id ?? NIL_ID, 'uuid');
  const isLater =
    orderedBy && after
      ? `(key, id) ${descending ? '<' : '>'} (${statement.bind(after.key, 'text')}, ${afterId})`
      : `id > ${afterId}`;
  const places = `SELECT * FROM (SELECT id, ${key} AS key FROM (${statement.matches(narrow)}) match WHERE ${others}) matches WHERE ${isLater}`;
  return statement.page(tx, places, search);
}

/** Walks the index along each range of a condition, from the cursor, until the page is full. */
export function walkKeys(tx: EntityManager, search: Search, along: Condition): Promise<Found[]> {
  const { typeId, conditions, orderedBy, descending, after, count } = search;
  const walks = (along.ranges ?? []).map(([low, high]) => {
    const [start, stop] = descending ? [high, low] : [low, high];
    const from = orderedBy ? (after?.key ?? start) : start;
    const isUnderWay = after && (descending ? isBefore(from, start) : !isBefore(from, start));
    return isUnderWay ? [from, after.id, stop] : [start, NIL_ID, stop];
  });
  const statement = new Statement(typeId);
  const columns = ['text[]', 'uuid[]', 'text[]'].map((type, n) =>
    statement.bind(
      walks.map((walk) => walk[n]),
      type,
    ),
  );
  const places = `SELECT found.* FROM unnest(${columns.join(', ')}) AS walk (start, start_id, stop), LATERAL (
    SELECT record_id AS id, ${orderedBy ? 'key' : 'NULL::text'} AS key FROM metadata.record_keys walked
    WHERE type_id = $1 AND slot = ${statement.bind(along.slot, 'integer')}
      AND (key, record_id) ${descending ? '<' : '>'} (start, start_id) AND key ${descending ? '>=' : '<'} stop
      AND ${statement.holds(
        conditions.filter((condition) => condition !== along),
        'walked.record_id',
      )}
    ORDER BY ${descending ? 'walked.key DESC, record_id DESC' : 'walked.key, record_id'} ${statement.limit(count)}) found`;
  return statement.page(tx, places, search);
}

/** Walks the type's records in order of id. */
export function walkRecords(tx: EntityManager, { typeId, conditions, after, count }: Search): Promise<Found[]> {
  const statement = new Statement(typeId);
  const missing = conditions.filter(({ ranges }) => !ranges).map(({ slot }) => String(slot));
  const sql = `SELECT ${RECORD_COLUMNS}, NULL AS key FROM metadata.records walked
    WHERE type_id = $1 AND id > ${statement.bind(after?.id ?? NIL_ID, 'uuid')} AND NOT data ?| ${statement.bind(missing, 'text[]')}
      AND ${statement.holds(
        conditions.filter(({ ranges }) => ranges),
        'walked.id',
      )}
    ORDER BY id LIMIT ${statement.bind(count, 'integer')}`;
  return rows(tx, sql, statement.parameters);
}
