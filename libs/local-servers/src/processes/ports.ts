import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';

export const LOOPBACK = '127.0.0.1';

/** A loopback port that nothing listens on: the preferred one, if that is free. */
export async function freePort(preferred = 0): Promise<number> {
  const probe = createServer().listen(preferred, LOOPBACK);
  try {
    await once(probe, 'listening');
  } catch (error) {
    if (preferred === 0) throw error;
    return freePort();
  }
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}
