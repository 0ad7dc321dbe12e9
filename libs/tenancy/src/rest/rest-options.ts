export abstract class RestOptions {
  abstract readonly adminKey: string;
  /** Encrypts the answers that are kept for `Idempotency-Key`. */
  abstract readonly secretKey: string;
  /** For each workspace key, in each process. */
  abstract readonly requestsPerSecond?: number;
}
