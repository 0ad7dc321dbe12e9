import type { SealedColumn } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import { firstRow, rows } from '#foundation';
import type { StripeSetup } from './stripe-setup.js';

export const CREDENTIALS: SealedColumn = {
  table: 'orders.stripe_settings',
  column: 'credentials',
  idColumn: 'workspace_id',
  purpose: 'Stripe credentials',
};

export interface StoredSettings extends Omit<StripeSetup, 'webhookPath'> {
  workspaceId: string;
  credentials: Buffer;
}

export function selectSettings(tx: EntityManager): Promise<StoredSettings | undefined> {
  return firstRow(
    tx,
    `SELECT workspace_id AS "workspaceId", mode, credentials, updated_at AS "updatedAt" FROM orders.stripe_settings`,
    [],
  );
}

export async function upsertSettings(tx: EntityManager, settings: StoredSettings): Promise<void> {
  await rows(
    tx,
    `INSERT INTO orders.stripe_settings (workspace_id, mode, credentials, updated_at) VALUES ($1, $2, $3, $4)
     ON CONFLICT (workspace_id) DO UPDATE SET mode = $2, credentials = $3, updated_at = $4`,
    [settings.workspaceId, settings.mode, settings.credentials, settings.updatedAt],
  );
}

export async function deleteSettings(tx: EntityManager): Promise<void> {
  await rows(tx, `DELETE FROM orders.stripe_settings`, []);
}
