import { ApiProperty, ApiPropertyOptional } from '@nestjs/swagger';
import { CATCH_UPS, ON_FAILURES, OVERLAPS } from '../../handlers/policies.js';
import { SCHEDULE_STATES } from '../../schedules/schedule.js';
import { ANY_JSON, DURATION, ID, INSTANT, INSTANT_OR_NULL, RecordOwner, TEXT_OR_NULL } from '../fields.js';
import { TIMING } from '../timings/timing.schemas.js';

class Backoff {
  @ApiProperty(DURATION) first!: unknown;
  @ApiPropertyOptional(DURATION) max?: unknown;
}

/** A policy that is absent is the handler's. */
class ScheduleOptions {
  @ApiPropertyOptional(ANY_JSON) payload?: unknown;
  @ApiPropertyOptional({ enum: CATCH_UPS }) catchUp?: string;
  @ApiPropertyOptional({ enum: OVERLAPS }) overlap?: string;
  @ApiPropertyOptional({ enum: ON_FAILURES }) onFailure?: string;
  @ApiPropertyOptional({ type: 'integer', minimum: 1, maximum: 1000 }) attempts?: number;
  @ApiPropertyOptional() backoff?: Backoff;

  @ApiPropertyOptional({ ...DURATION, nullable: true, description: 'A run later than this is skipped.' })
  expiresAfter?: unknown;

  @ApiPropertyOptional({ type: 'integer', nullable: true, description: 'Failed runs in a row that pause it.' })
  pauseAfter?: number;

  @ApiPropertyOptional({ type: 'integer', nullable: true, description: 'The most runs that the timing may make.' })
  limit?: number;

  @ApiPropertyOptional({ ...DURATION, description: 'Starts each run later by a fixed part of this.' })
  jitter?: unknown;
}

export class SchedulePatch extends ScheduleOptions {
  @ApiPropertyOptional(TIMING) timing?: unknown;
}

class ScheduleDefinition extends ScheduleOptions {
  @ApiProperty() handler!: string;
  @ApiProperty() owner!: RecordOwner;
  @ApiProperty(TIMING) timing!: unknown;

  @ApiPropertyOptional({ ...TEXT_OR_NULL, description: `Tells apart one owner's schedules of one handler.` })
  key?: string;
}

export class NewSchedule extends ScheduleDefinition {
  @ApiPropertyOptional({ ...INSTANT, description: 'Starts with the first occurrence from here on. Default now.' })
  from?: string;
}

class SchedulePause {
  @ApiProperty(INSTANT) at!: Date;
  @ApiProperty({ enum: ['manual', 'failures', 'invalid'] }) cause!: string;
  @ApiProperty(TEXT_OR_NULL) reason!: string;
}

export class StoredSchedule extends ScheduleDefinition {
  @ApiProperty(ID) id!: string;
  @ApiProperty(TEXT_OR_NULL) workspaceId!: string;
  @ApiProperty({ enum: SCHEDULE_STATES }) state!: string;
  @ApiProperty(INSTANT_OR_NULL) nextRunAt!: Date;
  @ApiProperty(INSTANT_OR_NULL) lastDueAt!: Date;
  @ApiProperty({ type: 'integer' }) consecutiveFailures!: number;
  @ApiProperty({ nullable: true }) pause!: SchedulePause;
  @ApiProperty(INSTANT) createdAt!: Date;
  @ApiProperty(INSTANT) updatedAt!: Date;
}

export class BackfillRange {
  @ApiProperty(INSTANT) from!: string;
  @ApiProperty({ ...INSTANT, description: 'Inclusive, and not in the future.' }) to!: string;
}

export class Backfill {
  @ApiProperty({ type: 'integer' }) queued!: number;
}
