import type { PoolClient, Query, QueryConfig, QueryResult } from 'pg';

type Callback = (error: Error | null | undefined, result: QueryResult) => void;
type QueryClass = new (statement: string | QueryConfig, values: unknown[] | undefined, callback: Callback) => Query;

/** A borrowed connection. Statements that are sent without waiting for each other's answers share a round trip. */
export class Wire {
  private readonly wasPipelined: boolean;
  private corked = false;
  private lastParsed?: string;

  constructor(private readonly client: PoolClient & { pipeline?: boolean }) {
    this.wasPipelined = client.pipeline === true;
    client.pipeline = true;
  }

  send(statement: string | QueryConfig, parameters?: unknown[]): Promise<QueryResult> {
    const { client } = this;
    if (!this.corked) {
      this.corked = true;
      client.connection.stream.cork();
      process.nextTick(this.uncork);
    }
    return new Promise((resolve, reject) => {
      const OwnQuery = (client.constructor as unknown as { Query: QueryClass }).Query;
      const query = new OwnQuery(statement, parameters, (error, result) => {
        if (!error) return resolve(result);
        this.lastParsed = undefined;
        reject(error);
      });
      // PostgreSQL keeps the unnamed statement until the next is parsed, so a repeat needs no parsing or planning.
      // Unlike a named statement, it does not outlive the transaction, so it is safe behind any pooler.
      const text = typeof statement === 'string' && parameters?.length ? statement : undefined;
      if (text !== undefined && text === this.lastParsed) Object.assign(query, { hasBeenParsed: () => true });
      this.lastParsed = text;
      client.query(query);
    });
  }

  /** Leaves the connection as it was found. */
  restore(): void {
    this.client.pipeline = this.wasPipelined;
  }

  private readonly uncork = (): void => {
    this.corked = false;
    this.client.connection.stream.uncork();
  };
}
