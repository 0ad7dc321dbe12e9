import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Clock, newId, pageById, validate, type Page, type PageRequest } from '#foundation';
import { enterSql } from '../doors/door.js';
import { ApiKeys } from '../keys/api-keys.js';
import type { Tenants, WorkspaceListener } from '../tenants.js';
import { NewWorkspace, type CreatedWorkspace, type Workspace } from './workspace.js';
import { insertWorkspace, selectWorkspaces } from './workspaces.sql.js';

/** Every `tx` here is behind the system door. */
@Injectable()
export class Workspaces implements Tenants {
  private readonly listeners: WorkspaceListener[] = [];

  constructor(
    private readonly apiKeys: ApiKeys,
    private readonly clock: Clock,
  ) {}

  async create(tx: EntityManager, name: string): Promise<CreatedWorkspace> {
    validate(NewWorkspace, { name });
    const createdAt = this.clock.now();
    const workspace = { id: newId(createdAt), name, createdAt };
    // If a listener throws, rolling back to the savepoint also puts the caller back behind the system door.
    return tx.transaction(async () => {
      await insertWorkspace(tx, workspace);
      const apiKey = await this.apiKeys.issue(tx, workspace.id);
      await tx.query(enterSql({ role: 'workspace', workspaceId: workspace.id }));
      for (const listener of this.listeners) await listener(tx, workspace.id);
      await tx.query(enterSql({ role: 'system' }));
      return { ...workspace, apiKey };
    });
  }

  page(tx: EntityManager, request: PageRequest): Promise<Page<Workspace>> {
    return pageById(request, (afterId, count) => selectWorkspaces(tx, afterId, count));
  }

  async list(tx: EntityManager, afterId: string | null, limit: number): Promise<string[]> {
    return (await selectWorkspaces(tx, afterId, limit)).map((workspace) => workspace.id);
  }

  onCreated(listener: WorkspaceListener): void {
    this.listeners.push(listener);
  }
}
