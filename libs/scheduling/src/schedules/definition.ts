import { DAY, refuseUnknown, toInstant, toMilliseconds, validate } from '#foundation';
import { asStored, shortText, wholeNumber } from '../checks.js';
import { DECLARED_OWNER } from '../handlers/declarations.sql.js';
import type { Owner } from '../handlers/handler.js';
import { checkPolicies, POLICY_NAMES } from '../handlers/policies.js';
import type { DeclaredSchedule, HandlerDefinition } from '../handlers/run-handler.js';
import { checkTiming } from '../timings/index.js';
import type { Definition, ScheduleInput } from './schedule.js';

export const CHANGEABLE = ['timing', 'payload', 'limit', 'jitter', ...POLICY_NAMES];
export const INPUT_FIELDS = ['owner', 'key', 'from', ...CHANGEABLE];

/** A checked put. */
export interface Draft extends Definition {
  /** Null for the transaction's own. */
  workspace_id: string | null;
  owner_type: string;
  owner_id: string;
  key: string;
  from?: Date;
}

export function checkOwner(owner: Owner): Owner {
  refuseUnknown(owner, ['type', 'id'], 'owner');
  return { type: shortText(owner.type, 'owner.type', 100), id: shortText(owner.id, 'owner.id') };
}

export function checkKey(key: unknown): string {
  return key === undefined || key === null || key === '' ? '' : shortText(key, 'key');
}

/** The parts of a list's filter that schedules and runs share. */
export function checkScope({ owner, workspaceId }: { owner?: Owner; workspaceId?: string }): void {
  if (owner !== undefined) checkOwner(owner);
  if (workspaceId !== undefined && workspaceId !== '') shortText(workspaceId, 'workspaceId');
}

export function toDraft(handler: HandlerDefinition, input: ScheduleInput, workspaceId: string | null = null): Draft {
  refuseUnknown(input, INPUT_FIELDS, '');
  const owner = checkOwner(input.owner);
  const payload = asStored(input.payload, 'payload');
  readPayload(handler, payload);
  const policies = checkPolicies(input);
  return {
    workspace_id: workspaceId,
    owner_type: owner.type,
    owner_id: owner.id,
    key: checkKey(input.key),
    timing: checkTiming(input.timing),
    payload,
    policies: Object.keys(policies).length > 0 ? policies : null,
    run_limit: input.limit === undefined || input.limit === null ? null : wholeNumber(input.limit, 'limit', 1, 2e9),
    jitter_ms: toMilliseconds(input.jitter ?? 0, 'jitter', 0, 7 * DAY),
    from: input.from === undefined ? undefined : toInstant(input.from, 'from'),
  };
}

export function declaredDraft(handler: HandlerDefinition, { scope, ...declared }: DeclaredSchedule): Draft {
  return toDraft(handler, { ...declared, owner: { type: DECLARED_OWNER, id: scope } });
}

/** A stored payload as its handler gets it. Throws if the handler's class refuses it. */
export function readPayload(handler: HandlerDefinition, stored: unknown): unknown {
  return handler.payload ? validate(handler.payload, stored ?? {}, 'payload') : (stored ?? undefined);
}
