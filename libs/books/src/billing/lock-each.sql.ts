/** Locks the ids in `$1`, in order. With `= ANY`, stale statistics make each batch read its whole workspace. */
export function lockEach(select: string): string {
  return `SELECT locked.* FROM (SELECT DISTINCT unnest($1::uuid[]) AS wanted ORDER BY 1) ids,
    LATERAL (${select} WHERE id = wanted FOR NO KEY UPDATE) locked`;
}
