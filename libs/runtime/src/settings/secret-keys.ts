import type { Environment } from './environment.js';

export const SECRET = 'text of 32 characters or more';

export const isSecret = (text: unknown): text is string => typeof text === 'string' && text.length >= 32;

export function readPreviousSecretKeys(env: Environment): string[] {
  const text = env.optional(
    'TICKWORK_PREVIOUS_SECRET_KEYS',
    (list) => split(list).every(isSecret),
    `keys with commas between them, or a JSON array of keys, each ${SECRET}`,
  );
  return text === undefined ? [] : split(text).filter(isSecret);
}

/** A key may be any text, so one that holds a comma needs the JSON form. */
function split(list: string): unknown[] {
  if (!/^\s*\[/.test(list)) return list.split(',').map((key) => key.trim());
  try {
    return JSON.parse(list) as unknown[];
  } catch {
    return [undefined];
  }
}
