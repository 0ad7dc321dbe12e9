import { MINUTE } from '#foundation';
import type { HandlerDefinition } from '../handlers/run-handler.js';

const MEMORY = 10 * MINUTE;

/** Tells a bad deploy from bad data: a handler that fails in many workspaces, and succeeds in none. */
export class Breaker {
  private readonly failing = new Map<HandlerDefinition, Map<string, number>>();

  succeeded(handler: HandlerDefinition): void {
    this.failing.delete(handler);
  }

  /** Answers whether this failure trips it. */
  failed(handler: HandlerDefinition, workspaceId: string, now: Date): boolean {
    if (handler.breaker === false) return false;
    const recent = new Map([...(this.failing.get(handler) ?? [])].filter(([, at]) => at > now.getTime() - MEMORY));
    recent.set(workspaceId, now.getTime());
    const trips = recent.size >= handler.breaker;
    this.failing.set(handler, trips ? new Map() : recent);
    return trips;
  }
}
