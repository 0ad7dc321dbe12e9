import { Injectable } from '@nestjs/common';
import { Secrets, type SealedColumn } from 'tickwork/tenancy';
import { Clock, Conflict } from '#foundation';
import { newSigningSecret, signingKey } from '../webhooks/sending/signature.js';

export const SIGNING_SECRETS: SealedColumn = {
  table: 'metadata.endpoints',
  column: 'secrets',
  purpose: 'webhook signing secrets',
};
const { purpose } = SIGNING_SECRETS;
const MAX_SECRETS = 10;

/** The current secret comes first, and has no end. */
type Stored = { secret: string; until?: number }[];

/** An endpoint's secrets, which are stored as one sealed value. */
@Injectable()
export class SigningSecrets {
  constructor(
    private readonly clock: Clock,
    private readonly secrets: Secrets,
  ) {}

  /** Earlier secrets sign for at most `overlap` longer. With no overlap they are not opened, so lost ones can go. */
  issue(workspaceId: string, earlier?: { sealed: Buffer; overlap: number }): { secret: string; sealed: Buffer } {
    const end = this.clock.now().getTime() + (earlier?.overlap ?? 0);
    const kept = earlier?.overlap ? this.inUse(workspaceId, earlier.sealed) : [];
    if (kept.length >= MAX_SECRETS) {
      throw new Conflict(`An endpoint signs with at most ${MAX_SECRETS} secrets: wait, or give an overlap of PT0S`);
    }
    const secret = newSigningSecret();
    const stored: Stored = [{ secret }, ...kept.map((old) => ({ ...old, until: Math.min(old.until ?? end, end) }))];
    return { secret, sealed: this.secrets.seal({ workspaceId, purpose }, JSON.stringify(stored)) };
  }

  keys(workspaceId: string | null, sealed: Buffer): Buffer[] {
    return this.inUse(workspaceId, sealed).map(({ secret }) => signingKey(secret));
  }

  private inUse(workspaceId: string | null, sealed: Buffer): Stored {
    const stored = JSON.parse(this.secrets.open({ workspaceId, purpose }, sealed)) as Stored;
    return stored.filter(({ until = Infinity }) => until > this.clock.now().getTime());
  }
}
