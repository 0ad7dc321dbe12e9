import { createCipheriv, createDecipheriv, createHmac, randomBytes } from 'node:crypto';

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const HEADER_BYTES = NONCE_BYTES + 16;

/** Each `context` has a key of its own, so sealed text opens only in the row that it was made for. */
function keyFor(secret: string, context: Buffer): Buffer {
  return createHmac('sha256', secret).update(context).digest();
}

export function seal(secret: string, context: Buffer, text: string): Buffer {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, keyFor(secret, context), nonce);
  const encrypted = Buffer.concat([cipher.update(text, 'utf8'), cipher.final()]);
  return Buffer.concat([nonce, cipher.getAuthTag(), encrypted]);
}

/** Undefined if it was sealed with another secret. */
export function unseal(secret: string, context: Buffer, sealed: Buffer): string | undefined {
  const decipher = createDecipheriv(CIPHER, keyFor(secret, context), sealed.subarray(0, NONCE_BYTES));
  decipher.setAuthTag(sealed.subarray(NONCE_BYTES, HEADER_BYTES));
  try {
    return Buffer.concat([decipher.update(sealed.subarray(HEADER_BYTES)), decipher.final()]).toString();
  } catch {
    return undefined;
  }
}
