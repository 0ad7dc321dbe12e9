/** Whether the error is one of `marked`, or wraps one as its cause or as TypeORM's `driverError`. */
export function isCausedBy(error: unknown, marked: WeakSet<object>): boolean {
  for (let depth = 0; typeof error === 'object' && error !== null && depth < 10; depth++) {
    if (marked.has(error)) return true;
    const { driverError, cause } = error as { driverError?: unknown; cause?: unknown };
    error = driverError ?? cause;
  }
  return false;
}
