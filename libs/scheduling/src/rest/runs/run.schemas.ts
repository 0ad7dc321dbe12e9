import { ApiProperty, ApiPropertyOptional } from '@nestjs/swagger';
import { RUN_STATES } from '../../runs/run-record.js';
import { ANY_JSON, ID, INSTANT, INSTANT_OR_NULL, RecordOwner, TEXT_OR_NULL } from '../fields.js';

const FOR_THE_OPERATOR = { ...TEXT_OR_NULL, description: 'Shown to the operator only.' };

class RunAttempt {
  @ApiProperty({ enum: ['running', 'succeeded', 'failed', 'snoozed', 'lost', 'interrupted', 'cancelled'] })
  outcome!: string;

  @ApiProperty(INSTANT) startedAt!: Date;
  @ApiProperty(INSTANT_OR_NULL) finishedAt!: Date;
  @ApiProperty(TEXT_OR_NULL) error!: string;
  @ApiPropertyOptional(FOR_THE_OPERATOR) stack?: string;
  @ApiProperty(FOR_THE_OPERATOR) worker!: string;
  @ApiProperty(FOR_THE_OPERATOR) appVersion!: string;
}

export class StoredRun {
  @ApiProperty(ID) id!: string;
  @ApiProperty(ID) scheduleId!: string;
  @ApiProperty(TEXT_OR_NULL) workspaceId!: string;
  @ApiProperty() handler!: string;
  @ApiProperty() owner!: RecordOwner;
  @ApiProperty({ description: 'What made the run: its timing, a trigger or a backfill.' }) origin!: string;
  @ApiProperty(INSTANT) dueAt!: Date;
  @ApiProperty({ enum: RUN_STATES }) state!: string;

  @ApiProperty({ ...TEXT_OR_NULL, description: 'Why it failed, was skipped or cancelled, or waits.' })
  reason!: string;

  @ApiProperty(INSTANT_OR_NULL) startedAt!: Date;
  @ApiProperty(INSTANT_OR_NULL) finishedAt!: Date;
  @ApiProperty(INSTANT_OR_NULL) nextAttemptAt!: Date;
  @ApiProperty(INSTANT_OR_NULL) dismissedAt!: Date;

  @ApiProperty({ ...INSTANT_OR_NULL, description: 'Set if it stands for all occurrences from `dueAt` up to here.' })
  skippedUntil!: Date;

  @ApiProperty({ type: [RunAttempt] }) attempts!: RunAttempt[];
  @ApiProperty(ANY_JSON) payload!: unknown;
  @ApiProperty(ANY_JSON) progress!: unknown;
  @ApiProperty(ANY_JSON) result!: unknown;
}

export class RunStep {
  @ApiProperty() name!: string;
  @ApiProperty(INSTANT_OR_NULL) finishedAt!: Date;
  @ApiProperty(ANY_JSON) result!: unknown;
}
