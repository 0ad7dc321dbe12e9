import { createHash } from 'node:crypto';
import type { Request } from 'express';

export function sha256(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}

export function bearerToken({ headers }: Request): string {
  const token = /^Bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1] ?? '';
  // Node reads header bytes as Latin-1, and the admin key may be any text.
  return Buffer.from(token, 'latin1').toString();
}

export function basicPassword({ headers }: Request): string {
  const encoded = /^Basic +(.+)$/i.exec(headers.authorization ?? '')?.[1] ?? '';
  const pair = Buffer.from(encoded, 'base64').toString();
  return pair.slice(pair.indexOf(':') + 1);
}
