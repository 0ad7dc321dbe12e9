import type { Request } from 'express';
import { InvalidInput, refuseUnstorable } from '#foundation';
import type { Door } from '../doors/door.js';
import { sha256 } from '../keys/credentials.js';

export const IDEMPOTENCY_HEADER = 'Idempotency-Key';
export const MAX_KEY_LENGTH = 255;

export interface KeyedRequest {
  workspaceId: string | null;
  keyHash: Buffer;
  requestHash: Buffer;
}

/** What identifies a POST that carries an `Idempotency-Key`. Each workspace, and the operator, has keys of its own. */
export function keyedRequest(request: Request, door: Door): KeyedRequest | undefined {
  const key = request.get(IDEMPOTENCY_HEADER);
  if (request.method !== 'POST' || key === undefined) return undefined;
  if (key === '' || key.length > MAX_KEY_LENGTH) {
    throw new InvalidInput(IDEMPOTENCY_HEADER, `must be 1 to ${MAX_KEY_LENGTH} characters`);
  }
  const body: unknown = request.body ?? {};
  refuseUnstorable(body, '');
  const workspaceId = door.role === 'workspace' ? door.workspaceId : null;
  return {
    workspaceId,
    keyHash: sha256(JSON.stringify([workspaceId, key])),
    requestHash: sha256(JSON.stringify([request.originalUrl, body], inKeyOrder)),
  };
}

function inKeyOrder(_: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
