/** SQL for the id of a kind's record number `n`, an SQL integer. Like the product's own ids, they rise with time. */
export function idOf(kind: string, n: string): string {
  const hash = `md5('${kind}' || (${n})::text)`;
  return `(lpad(to_hex(1700000000000 + (${n})), 12, '0') || '70008' || left(${hash}, 15))::uuid`;
}

/** Workspaces numbered from 0. */
export function workspaces(count: number): string {
  return `
    INSERT INTO tenancy.workspaces (id, name, created_at)
    SELECT ${idOf('workspace', 'n')}, 'Workspace ' || n, now() FROM generate_series(0, ${count - 1}) n;`;
}
