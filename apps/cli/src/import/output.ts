import type { ImportProgress, ImportReport, RowError } from 'tickwork/books';

export interface Problem {
  status?: number;
  detail: string;
  errorCount?: number;
  errors?: RowError[];
}

const count = (number: number): string => number.toLocaleString('en');

/** The service names its options as REST spells them. */
function withFlags(message: string): string {
  return message.replace(
    /\bset (dateOrder|decimal|encoding|ignoreColumns)\b/g,
    (_, option: string) => `set --${option.replace(/[A-Z]/, (capital) => `-${capital.toLowerCase()}`)}`,
  );
}

export function describeReport({ dryRun, rows, created, unchanged, billedForPast }: ImportReport): string {
  const counts = `Rows: ${count(rows)}. New subscriptions: ${count(created)}. Already there: ${count(unchanged)}.`;
  const past =
    billedForPast > 0 ? `Billed for past periods too: ${count(billedForPast)}.` : 'No past period is billed.';
  return `${dryRun ? 'Dry run: nothing was saved.' : 'Imported.'} ${counts} ${past}`;
}

export function describeProblem({ detail, errorCount, errors = [] }: Problem): string {
  if (!errorCount) return withFlags(detail);
  const listed = errorCount > errors.length ? `, of which ${errors.length} are listed` : '';
  return [
    ...errors.map(({ row, column, message }) => `Row ${row}, ${column}: ${withFlags(message)}`),
    `Nothing was imported. Errors: ${count(errorCount)}${listed}.`,
  ].join('\n');
}

/** On a terminal it rewrites one line. In a log it writes a line for each tenth. */
export function progressPrinter(): (progress: ImportProgress) => void {
  let last = -1;
  return ({ done, total }) => {
    const line = `${count(done)} of ${count(total)} subscriptions`;
    const step = Math.floor((10 * done) / total);
    if (process.stderr.isTTY) process.stderr.write(`\r${line}${done === total ? '\n' : ''}`);
    else if (step !== last) console.error(line);
    last = step;
  };
}
