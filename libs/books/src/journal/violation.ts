/** What PostgreSQL said, if `error` is a breach of this constraint. */
export function violationOf(constraint: string, error: unknown): { detail: string } | undefined {
  const breach = error as { constraint?: string; detail: string } | undefined;
  return breach?.constraint === constraint ? breach : undefined;
}
