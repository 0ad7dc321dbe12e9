import { ApiProperty } from '@nestjs/swagger';
import { Conflict } from '#foundation';
import { FieldDefinition, TriggerDefinition } from './definitions.js';

export class RolloutProgress {
  @ApiProperty({ enum: ['running', 'finished'] })
  state!: 'running' | 'finished';

  @ApiProperty({ type: 'integer', description: 'The records that it has been through.' })
  done!: number;

  @ApiProperty({ type: 'integer' })
  total!: number;

  @ApiProperty({ format: 'uuid', description: 'Its runs, and any failure, are under `/v1/runs?scheduleId=`.' })
  scheduleId!: string;
}

export class ObjectType {
  @ApiProperty({ format: 'uuid' })
  id!: string;

  @ApiProperty({ example: 'contract' })
  name!: string;

  @ApiProperty({ type: 'integer' })
  version!: number;

  @ApiProperty({ type: [FieldDefinition] })
  fields!: FieldDefinition[];

  @ApiProperty({ type: [TriggerDefinition] })
  triggers!: TriggerDefinition[];

  @ApiProperty({ type: RolloutProgress, nullable: true, description: 'The latest background work on its records.' })
  rollout!: RolloutProgress | null;

  @ApiProperty()
  createdAt!: Date;

  @ApiProperty()
  updatedAt!: Date;
}

export interface Field extends FieldDefinition {
  slot: number;
  targetTypeId?: string;
}

export interface Trigger extends TriggerDefinition {
  slot: number;
  /** When it got its timing. For the records of that time, "already past" means before this. */
  since: string;
  /** Records that follow an older version of the type may have the wrong schedule for it. */
  typeVersion: number;
}

export interface Rollout extends RolloutProgress {
  afterId: string | null;
}

export interface StoredType extends ObjectType {
  lastSlot: number;
  fields: Field[];
  triggers: Trigger[];
  rollout: Rollout | null;
}

export function toObjectType({ id, name, version, fields, triggers, rollout, ...type }: StoredType): ObjectType {
  return {
    id,
    name,
    version,
    fields: fields.map(({ name, type, required, unique, choices, to }) => ({
      name,
      type,
      required,
      unique,
      choices,
      to,
    })),
    triggers: triggers.map(({ name, field, before, after, at, timeZone, emit, firePast }) => {
      return { name, field, before, after, at, timeZone, emit, firePast };
    }),
    rollout: rollout && {
      state: rollout.state,
      done: rollout.done,
      total: rollout.total,
      scheduleId: rollout.scheduleId,
    },
    createdAt: type.createdAt,
    updatedAt: type.updatedAt,
  };
}

export function named<Item extends { name: string }>(items: readonly Item[], name: string): Item | undefined {
  return items.find((item) => item.name === name);
}

export function refuseStale(what: string, currentVersion: number, given: number): void {
  if (given === currentVersion) return;
  throw new Conflict(`This ${what} is at version ${currentVersion}, not ${given}: read it again`, { currentVersion });
}
