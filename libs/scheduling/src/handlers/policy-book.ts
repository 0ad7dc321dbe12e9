import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { rows } from '#foundation';
import { HandlerRegistry } from './handler-registry.js';
import { DEFAULT_POLICIES, type Policies } from './policies.js';

interface Governed {
  handler: string;
  policies: Partial<Policies> | null;
}

/** The policies in force for a schedule or run, also where only another worker has its handler. */
@Injectable()
export class PolicyBook {
  constructor(private readonly registry: HandlerRegistry) {}

  async read(tx: EntityManager, governed: Governed[]): Promise<(of: Governed) => Policies> {
    const absent = [...new Set(governed.map(({ handler }) => handler))].filter((name) => !this.registry.find(name));
    const declared = absent.length === 0 ? [] : await declaredPolicies(tx, absent);
    const elsewhere = new Map(declared.map(({ handler, policies }) => [handler, { ...DEFAULT_POLICIES, ...policies }]));
    return ({ handler, policies }) => {
      const defaults = this.registry.find(handler)?.policies ?? elsewhere.get(handler) ?? DEFAULT_POLICIES;
      return policies ? { ...defaults, ...policies } : defaults;
    };
  }
}

function declaredPolicies(tx: EntityManager, names: string[]): Promise<Governed[]> {
  return rows(
    tx,
    `SELECT DISTINCT ON (handler) handler, policies FROM tickwork.declarations
     WHERE handler = ANY ($1) ORDER BY handler, applied_at DESC NULLS LAST`,
    [names],
  );
}
