import type { Server, ServerResponse } from 'node:http';
import { SECOND } from '#foundation';

const DEADLINE = 10 * SECOND;

/** Stops listening and lets the requests under way finish. Without help, kept-alive connections would never end. */
export async function drainRequests(server: Server): Promise<void> {
  server.prependListener('request', (_, response: ServerResponse) => response.setHeader('Connection', 'close'));
  const closeIdle = setInterval(() => server.closeIdleConnections(), 50);
  const closeAll = setTimeout(() => server.closeAllConnections(), DEADLINE);
  await new Promise((resolve) => server.close(resolve));
  clearInterval(closeIdle);
  clearTimeout(closeAll);
}
