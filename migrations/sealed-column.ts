/**
 * Defines a column for what `Secrets` seals, and `NAME_key_id` beside it. Make only the second discoverable: a
 * `ResealPass` finds its rows by it.
 */
export function sealedColumn(name: string, constraint = 'NOT NULL'): string {
  return `${name} bytea ${constraint},
    ${name}_key_id bytea GENERATED ALWAYS AS (substring(${name} FROM 1 FOR 8)) STORED`;
}
