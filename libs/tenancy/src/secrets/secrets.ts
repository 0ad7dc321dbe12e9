import { Injectable, Optional } from '@nestjs/common';
import { decrypt, deriveKey, encrypt } from './cipher.js';

/** A sealed value starts with the id of its key. `sealedColumn` in the migrations relies on this length. */
const KEY_ID_BYTES = 8;

export abstract class SecretKeys {
  abstract readonly secretKey: string;
  /** They open what they sealed, and seal nothing. */
  abstract readonly previousSecretKeys?: string[];
}

/** A secret opens only with the workspace and purpose that it was sealed for. */
export interface SecretScope {
  /** Null for the operator's own. */
  workspaceId: string | null;
  purpose: string;
}

export class UnreadableSecret extends Error {
  override readonly name = 'UnreadableSecret';
}

/** Authenticated encryption of what is stored. */
@Injectable()
export class Secrets {
  private readonly keys: { id: Buffer; text: string }[];

  constructor(@Optional() keys?: SecretKeys) {
    const texts = keys ? [keys.secretKey, ...(keys.previousSecretKeys ?? [])] : [];
    if (texts.some((text) => text.length < 32)) throw new Error('A secret key must have 32 characters or more');
    this.keys = texts.map((text) => ({ text, id: deriveKey(text, 'key id').subarray(0, KEY_ID_BYTES) }));
  }

  get currentKeyId(): Buffer | undefined {
    return this.keys[0]?.id;
  }

  seal(scope: SecretScope, text: string): Buffer {
    const [key] = this.keys;
    if (!key) throw new Error('Storing a secret needs TenancyModule.forRoot({ secretKey })');
    return Buffer.concat([key.id, encrypt(scopedKey(key.text, scope), text)]);
  }

  open(scope: SecretScope, sealed: Buffer): string {
    const key = this.keys.find(({ id }) => id.equals(sealed.subarray(0, KEY_ID_BYTES)));
    const text = key && decrypt(scopedKey(key.text, scope), sealed.subarray(KEY_ID_BYTES));
    if (text !== undefined) return text;
    const cause = key
      ? 'is damaged, or was sealed for another workspace or purpose'
      : 'was sealed with a key that is neither TICKWORK_SECRET_KEY nor in TICKWORK_PREVIOUS_SECRET_KEYS';
    throw new UnreadableSecret(`The secret "${scope.purpose}" ${cause}`);
  }
}

function scopedKey(secretKey: string, { workspaceId, purpose }: SecretScope): Buffer {
  // PostgreSQL takes a uuid in either case, so both spellings must give one key.
  return deriveKey(secretKey, JSON.stringify([workspaceId?.toLowerCase() ?? null, purpose]));
}
