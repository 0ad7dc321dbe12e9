import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Clock, NotFound, rows } from '#foundation';
import { shortText } from '../checks.js';
import type { HandlerClass } from './handler.js';
import { HandlerRegistry } from './handler-registry.js';
import { liftHolds, placeHold, readHolds } from './holds.js';

export interface HandlerStatus {
  name: string;
  /** When a worker last said that it has this handler. */
  lastSeenAt: Date | null;
  hold: { by: 'hand' | 'breaker'; reason: string; since: Date; nextProbeAt: Date | null } | null;
}

/** Handlers across all workers and workspaces. `tx` must be behind the system door. */
@Injectable()
export class Handlers {
  constructor(
    private readonly registry: HandlerRegistry,
    private readonly clock: Clock,
  ) {}

  async list(tx: EntityManager): Promise<HandlerStatus[]> {
    const declared = await rows<{ handler: string; seen_at: Date }>(
      tx,
      'SELECT handler, max(seen_at) AS seen_at FROM tickwork.declarations GROUP BY handler',
    );
    const seen = new Map(declared.map(({ handler, seen_at }) => [handler, seen_at]));
    const elsewhere = [...seen.keys()].filter((name) => !this.registry.find(name));
    const names = [...this.registry.all().map(({ name }) => name), ...elsewhere].sort();
    const holds = await readHolds(
      tx,
      names.flatMap((name) => this.namesOf(name)),
    );
    return names.map((name) => {
      const hold = holds.find(({ handler }) => this.namesOf(name).includes(handler));
      return {
        name,
        lastSeenAt: seen.get(name) ?? null,
        hold: hold
          ? {
              by: hold.probe_at ? 'breaker' : 'hand',
              reason: hold.reason,
              since: hold.held_at,
              nextProbeAt: hold.probe_at,
            }
          : null,
      };
    });
  }

  /** Its runs wait, in every workspace. They spend no attempts and pause nothing. */
  async hold(tx: EntityManager, handler: HandlerClass | string, reason = 'Held by hand'): Promise<HandlerStatus> {
    const { name } = await this.get(tx, handler);
    await placeHold(tx, name, shortText(reason, 'reason', 1000), 'hand', this.clock.now());
    return this.get(tx, name);
  }

  async release(tx: EntityManager, handler: HandlerClass | string): Promise<HandlerStatus> {
    const { name } = await this.get(tx, handler);
    await liftHolds(tx, this.namesOf(name), 'hand');
    return this.get(tx, name);
  }

  async get(tx: EntityManager, handler: HandlerClass | string): Promise<HandlerStatus> {
    const [name = ''] = this.namesOf(handler);
    const status = (await this.list(tx)).find((known) => known.name === name);
    if (!status) throw new NotFound('handler', name.slice(0, 100));
    return status;
  }

  private namesOf(handler: HandlerClass | string): string[] {
    return this.registry.namesOf(handler) ?? [];
  }
}
