import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { lockStale, staleSecrets, storeSealed, type SealedColumn } from './reseal.sql.js';
import { Secrets } from './secrets.js';

/** A sweep pass that moves one column's secrets to the current key. A module extends it for each such column. */
@Injectable()
export abstract class ResealPass {
  abstract readonly name: string;
  protected abstract readonly sealed: SealedColumn;

  constructor(private readonly secrets: Secrets) {}

  discover(): { sql: string; parameters: unknown[] } {
    return { sql: staleSecrets(this.sealed), parameters: [this.secrets.currentKeyId] };
  }

  async apply({ tx, workspaceId, ids }: { tx: EntityManager; workspaceId: string; ids: string[] }): Promise<number> {
    const scope = { workspaceId, purpose: this.sealed.purpose };
    const stale = await lockStale(tx, this.sealed, this.secrets.currentKeyId, ids);
    const reseal = (sealed: Buffer): Buffer => this.secrets.seal(scope, this.secrets.open(scope, sealed));
    await storeSealed(
      tx,
      this.sealed,
      stale.map(({ id, sealed }) => ({ id, sealed: reseal(sealed) })),
    );
    return stale.length;
  }
}
