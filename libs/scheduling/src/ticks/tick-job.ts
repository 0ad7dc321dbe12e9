import { Injectable, SetMetadata } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { refuseUnknown } from '#foundation';
import { stableName } from '../checks.js';

export const TICK_JOB_METADATA = 'tickwork:tick-job';

export interface TickJobOptions {
  /** It applies nothing while a run or sweep holds this slot, and none of those starts while it does. */
  slot?: string;
}

export interface TickFindings {
  due: { workspaceId: string; id: string }[];
  /** When time alone will make more due. The test driver stops its clock there. */
  nextAt?: Date | null;
}

/** Quick database work that is looked for at every tick of every worker, and leaves no history. */
export interface TickWork {
  /** Reads through the discovery door. This is all that an idle tick costs. */
  discover: (look: { tx: EntityManager; now: Date }) => Promise<TickFindings>;
  /** One transaction a workspace. Another worker may have found the same ids, so lock them and check again. */
  apply: (batch: { tx: EntityManager; workspaceId: string; ids: string[]; now: Date }) => Promise<unknown>;
}

export interface TickJobDefinition extends TickJobOptions {
  name: string;
  work: TickWork;
}

export function TickJob(
  name: string,
  options: TickJobOptions = {},
): (target: new (...dependencies: never[]) => TickWork) => void {
  stableName(name, 'name');
  refuseUnknown(options, ['slot'], '');
  if (options.slot !== undefined) stableName(options.slot, 'slot');
  return (target) => {
    Injectable()(target);
    SetMetadata(TICK_JOB_METADATA, { name, ...options })(target);
  };
}
