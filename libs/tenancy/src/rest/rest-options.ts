export abstract class RestOptions {
  abstract readonly adminKey: string;
  /** For each workspace key, in each process. */
  abstract readonly requestsPerSecond?: number;
}
