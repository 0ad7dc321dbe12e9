import type { EntityManager } from 'typeorm';
import { rows } from '#foundation';
import type { CandidateQuery } from './pass.js';

// Ids are compared in their own types, so that the pass's indexes serve, and are answered as text.

export interface CandidateSearch {
  query: CandidateQuery;
  pass: string;
  now: Date;
}

export interface WorkspaceIds {
  workspaceId: string;
  ids: string[];
}

/** `after` is exclusive and `through` inclusive. Null is no bound. */
export interface WorkspaceRange {
  after: string | null;
  through: string | null;
}

/** Builds a statement around the pass's own SELECT, numbering its parameters after the pass's. */
class Wrapper {
  readonly parameters: unknown[];
  readonly candidates: string;

  constructor({ sql, parameters = [] }: CandidateQuery) {
    if (typeof sql !== 'string') throw new Error('discover must return { sql, parameters }');
    this.parameters = [...parameters];
    this.candidates = `(${sql.replace(/;\s*$/, '')}\n) AS candidate`;
  }

  bind(value: unknown): string {
    return `$${this.parameters.push(value)}`;
  }

  /** OFFSET 0 keeps this one look-up a candidate, however many records have just been set aside. */
  isReady({ pass, now }: CandidateSearch): string {
    const ofPass = `aside.pass = ${this.bind(pass)}`;
    const noneSetAside = `NOT EXISTS (SELECT FROM tickwork.set_aside_records aside WHERE ${ofPass})`;
    return `candidate.id IS NOT NULL AND (${noneSetAside} OR NOT EXISTS (
      SELECT FROM tickwork.set_aside_records aside
      WHERE ${ofPass} AND aside.workspace_id = candidate.workspace_id::text COLLATE "C"
        AND aside.record_id = candidate.id::text COLLATE "C" AND aside.retry_at > ${this.bind(now)} OFFSET 0))`;
  }

  /** A loose index scan: one step for each workspace, however many candidates it has. */
  workspaces({ after, through }: WorkspaceRange): string {
    const end = through === null ? '' : `AND candidate.workspace_id <= ${this.bind(through)}`;
    const first = (condition: string): string =>
      `SELECT candidate.workspace_id FROM ${this.candidates} WHERE candidate.workspace_id ${condition} ${end} ORDER BY 1 LIMIT 1`;
    return `WITH RECURSIVE tickwork_turn AS (
      (${first(after === null ? 'IS NOT NULL' : `> ${this.bind(after)}`)})
      UNION ALL
      SELECT following.workspace_id FROM tickwork_turn, LATERAL (${first('> tickwork_turn.workspace_id')}) AS following)`;
  }
}

/** Any `limit` candidates, by workspace, starting with the workspaces beyond `after`. */
export function someCandidates(
  tx: EntityManager,
  search: CandidateSearch,
  after: string | null,
  limit: number,
): Promise<WorkspaceIds[]> {
  const sql = new Wrapper(search.query);
  return rows(
    tx,
    `SELECT workspace_id::text AS "workspaceId", array_agg(id::text) AS ids
     FROM (SELECT candidate.workspace_id, candidate.id FROM ${sql.candidates}
           WHERE candidate.workspace_id IS NOT NULL AND ${sql.isReady(search)} LIMIT ${sql.bind(limit)}) AS found
     GROUP BY workspace_id ORDER BY workspace_id <= ${sql.bind(after)}, workspace_id`,
    sql.parameters,
  );
}

/** Up to `limit.ids` candidates of each of the next `limit.workspaces` workspaces. */
export function candidatesByWorkspace(
  tx: EntityManager,
  search: CandidateSearch,
  range: WorkspaceRange,
  limit: { workspaces: number; ids: number },
): Promise<WorkspaceIds[]> {
  const sql = new Wrapper(search.query);
  return rows(
    tx,
    `${sql.workspaces(range)}
     SELECT turn.workspace_id::text AS "workspaceId", ARRAY(
       SELECT candidate.id::text FROM ${sql.candidates}
       WHERE candidate.workspace_id = turn.workspace_id AND ${sql.isReady(search)} LIMIT ${sql.bind(limit.ids)}) AS ids
     FROM (SELECT workspace_id FROM tickwork_turn LIMIT ${sql.bind(limit.workspaces)}) AS turn ORDER BY turn.workspace_id`,
    sql.parameters,
  );
}

export async function candidatesOfWorkspace(
  tx: EntityManager,
  search: CandidateSearch,
  workspaceId: string,
  limit: number,
): Promise<string[]> {
  const sql = new Wrapper(search.query);
  const found = await rows<{ id: string }>(
    tx,
    `SELECT candidate.id::text AS id FROM ${sql.candidates}
     WHERE candidate.workspace_id = ${sql.bind(workspaceId)} AND ${sql.isReady(search)} LIMIT ${sql.bind(limit)}`,
    sql.parameters,
  );
  return found.map(({ id }) => id);
}

export async function workspacesWithCandidates(
  tx: EntityManager,
  query: CandidateQuery,
  after: string | null,
  limit: number,
): Promise<string[]> {
  const sql = new Wrapper(query);
  const found = await rows<{ id: string }>(
    tx,
    `${sql.workspaces({ after, through: null })} SELECT workspace_id::text AS id FROM tickwork_turn LIMIT ${sql.bind(limit)}`,
    sql.parameters,
  );
  return found.map(({ id }) => id);
}

/** The records that are set aside, but that the pass would no longer find: something else has mended them. */
export function noLongerCandidates(
  tx: EntityManager,
  { query, pass }: CandidateSearch,
  limit: number,
): Promise<WorkspaceIds[]> {
  const sql = new Wrapper(query);
  return rows(
    tx,
    `SELECT workspace_id AS "workspaceId", array_agg(record_id) AS ids
     FROM (SELECT workspace_id, record_id FROM tickwork.set_aside_records WHERE pass = ${sql.bind(pass)}
           EXCEPT SELECT candidate.workspace_id::text COLLATE "C", candidate.id::text COLLATE "C" FROM ${sql.candidates}
           LIMIT ${sql.bind(limit)}) AS mended
     GROUP BY workspace_id`,
    sql.parameters,
  );
}
