import { register } from 'node:module';

export default async function setUp() {
  register('./source-hooks.js', import.meta.url);
  const { startTestServers } = await import('./test-servers.ts');
  globalThis.stopTestServers = await startTestServers();
}
