import { shellQuoted } from './data-folder.js';
import type { Variables } from './supplied-settings.js';

/** A key that was given is not repeated: it may be production's, and this text may end up in a log. */
export function welcome(url: string, supplied: Variables, dataFolder: string, settingsFile: string): string {
  return `
Tickwork is running at ${url}

  Admin key: ${supplied.TICKWORK_ADMIN_KEY ?? 'the one in TICKWORK_ADMIN_KEY'}
  API docs:  ${url}/docs
  Data:      ${dataFolder}

To add a process on the same servers, in another terminal:
  (. ${shellQuoted(settingsFile)} && WORKER_PORT=0 npx tickwork worker)
  (. ${shellQuoted(settingsFile)} && PORT=0 npx tickwork api)

Ctrl-C stops it. The data stays.
`;
}
