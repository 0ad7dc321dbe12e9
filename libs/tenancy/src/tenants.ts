import type { EntityManager } from 'typeorm';

/** Runs in the transaction that creates the workspace, behind that workspace's door. */
export type WorkspaceListener = (tx: EntityManager, workspaceId: string) => Promise<void>;

/** All that scheduling needs to know about workspaces. */
export abstract class Tenants {
  /** Up to `limit` workspace ids after `afterId`, in a stable order. `tx` is behind the system door. */
  abstract list(tx: EntityManager, afterId: string | null, limit: number): Promise<string[]>;

  abstract onCreated(listener: WorkspaceListener): void;
}
