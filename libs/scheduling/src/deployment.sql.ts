import type { EntityManager } from 'typeorm';
import { rows } from '#foundation';

export async function recordDeployment(tx: EntityManager, name: string, now: Date): Promise<void> {
  await rows(tx, 'INSERT INTO tickwork.deployment (name, recorded_at) VALUES ($1, $2) ON CONFLICT DO NOTHING', [
    name,
    now,
  ]);
}
