import { isCausedBy } from '#foundation';

const faults = new WeakSet<object>();

// Connection, resources, shutdown, system and internal errors; a read-only standby; deadlock, serialization, lock wait.
const NOT_THE_CALLERS = /^(08|53|57P|58|XX|25006|25P03|40001|40P01|55P03)/;

export function markAsFault<Thrown>(error: Thrown): Thrown {
  faults.add(Object(error) as object);
  return error;
}

/** Marks an error of our own connection if the server's state or the network caused it, not the statement. */
export function classify(error: unknown): void {
  const { code, severity } = Object(error) as { code?: string; severity?: string };
  if (severity !== undefined && NOT_THE_CALLERS.test(code ?? '')) markAsFault(error);
}

/** Whether PostgreSQL itself failed. Such a failure counts against no handler or record, and is worth trying again. */
export function isDatabaseFault(error: unknown): boolean {
  return isCausedBy(error, faults);
}
