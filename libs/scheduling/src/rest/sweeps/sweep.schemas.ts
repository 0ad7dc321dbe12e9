import { ApiProperty } from '@nestjs/swagger';
import { COUNT, ID, INSTANT, INSTANT_OR_NULL, TEXT_OR_NULL } from '../fields.js';
import { StoredRun } from '../runs/run.schemas.js';
import { TIMING } from '../timings/timing.schemas.js';

class PassOutcome {
  @ApiProperty() name!: string;
  @ApiProperty(COUNT) found!: number;
  @ApiProperty({ description: 'Whether it stopped before its work did.' }) moreLeft!: boolean;
  @ApiProperty({ ...TEXT_OR_NULL, description: 'Why the pass as a whole failed.' }) error!: string;
}

class PassResult extends PassOutcome {
  @ApiProperty(COUNT) changed!: number;
  @ApiProperty(COUNT) failed!: number;
  @ApiProperty(COUNT) deferred!: number;
  @ApiProperty({ ...TEXT_OR_NULL, description: 'The error of the last record that failed.' }) recordError!: string;
  @ApiProperty() durationMs!: number;
}

export class StoredSweepRun extends StoredRun {
  @ApiProperty({ type: [PassResult] }) passes!: PassResult[];
}

export class SweepSummary {
  @ApiProperty() name!: string;
  @ApiProperty(TIMING) timing!: unknown;
  @ApiProperty({ type: [String] }) passes!: string[];
  @ApiProperty(TEXT_OR_NULL) slot!: string;
  @ApiProperty({ ...ID, nullable: true }) scheduleId!: string;
  @ApiProperty() paused!: boolean;
  @ApiProperty(INSTANT_OR_NULL) nextRunAt!: Date;
  @ApiProperty({ nullable: true }) lastRun!: StoredSweepRun;
}

class FoundInWorkspace {
  @ApiProperty() workspaceId!: string;
  @ApiProperty(COUNT) found!: number;
  @ApiProperty({ type: [String], maxItems: 100 }) ids!: string[];
}

class PassDryRun extends PassOutcome {
  @ApiProperty({ type: [FoundInWorkspace], maxItems: 100 }) workspaces!: FoundInWorkspace[];
}

export class DryRun {
  @ApiProperty({ type: [PassDryRun] }) passes!: PassDryRun[];
}

export class QuarantineEntry {
  @ApiProperty(ID) id!: string;
  @ApiProperty() sweep!: string;
  @ApiProperty() pass!: string;
  @ApiProperty() workspaceId!: string;
  @ApiProperty() recordId!: string;
  @ApiProperty(COUNT) failures!: number;
  @ApiProperty() error!: string;
  @ApiProperty(INSTANT) quarantinedAt!: Date;
}

export class Released {
  @ApiProperty(COUNT) released!: number;
}
