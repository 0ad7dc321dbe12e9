export interface Answer {
  status: number;
  headers: Headers;
  /** Parsed if it is JSON, else text. */
  body: ReturnType<typeof JSON.parse>;
}

type HeaderValues = Record<string, string>;

/** Calls a service with one key, or with none. A body that is a string is sent as it is. */
export class Client {
  constructor(
    readonly url: string,
    readonly key?: string,
  ) {}

  get(path: string, headers?: HeaderValues): Promise<Answer> {
    return this.send('GET', path, undefined, headers);
  }

  post(path: string, body?: unknown, headers?: HeaderValues): Promise<Answer> {
    return this.send('POST', path, body, headers);
  }

  patch(path: string, body: unknown): Promise<Answer> {
    return this.send('PATCH', path, body);
  }

  delete(path: string): Promise<Answer> {
    return this.send('DELETE', path);
  }

  /** Every item of a list, page after page. */
  async list(path: string): Promise<Answer['body'][]> {
    const items = [];
    const url = new URL(path, this.url);
    for (;;) {
      const { status, body } = await this.get(url.pathname + url.search);
      if (status !== 200) throw new Error(`GET ${path} answered ${status}: ${body.detail}`);
      items.push(...body.data);
      if (body.data.length === 0 || body.nextCursor === null) return items;
      url.searchParams.set('cursor', body.nextCursor);
    }
  }

  async send(method: string, path: string, body?: unknown, headers: HeaderValues = {}): Promise<Answer> {
    const response = await fetch(this.url + path, {
      method,
      headers: {
        ...(this.key && { authorization: `Bearer ${this.key}` }),
        ...(body !== undefined && { 'content-type': 'application/json' }),
        ...headers,
      },
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = text !== '' && response.headers.get('content-type')?.includes('json');
    return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
  }
}

/** Asks again until the answer is truthy, for what a real worker does in its own time. */
export async function eventually<Value>(ask: () => Promise<Value>, timeout = 30_000): Promise<NonNullable<Value>> {
  const deadline = performance.now() + timeout;
  do {
    const value = await ask();
    if (value) return value;
    await new Promise((resolve) => setTimeout(resolve, 50));
  } while (performance.now() < deadline);
  throw new Error(`This never came true: ${ask}`);
}
