import { applyDecorators } from '@nestjs/common';
import { ApiProperty } from '@nestjs/swagger';
import { Type } from 'class-transformer';
import { DAY, InvalidInput, lowestId, MayBeLeftOut, Satisfies } from '#foundation';

const MAX_DAYS = 36_500;
const RULE = `must be a whole number of days from 1 to ${MAX_DAYS}`;

function isWindow(days: unknown): days is number {
  return typeof days === 'number' && Number.isInteger(days) && days >= 1 && days <= MAX_DAYS;
}

export function checkWindow(days: unknown, field: string): number {
  if (!isWindow(days)) throw new InvalidInput(field, RULE);
  return days;
}

/** Events with a lower id are older than `days` at the instant `at`. */
export function boundOf(days: number, at: Date): string {
  return lowestId(new Date(at.getTime() - days * DAY));
}

/** The window of the workspaces that have set none. */
export class DefaultWindow {
  constructor(readonly days: number) {
    checkWindow(days, 'retentionDays');
  }
}

function IsWindow(): PropertyDecorator {
  return applyDecorators(
    ApiProperty({ type: 'integer', minimum: 1, maximum: MAX_DAYS, example: 30 }),
    Satisfies(isWindow, RULE),
  );
}

export class WindowQuery {
  @Type(() => Number)
  @IsWindow()
  days!: number;
}

export class WindowChange {
  @ApiProperty({ type: 'integer', minimum: 1, maximum: MAX_DAYS, nullable: true, description: 'Null is the default.' })
  @Satisfies((days) => days === null || isWindow(days), `${RULE}, or null for the default`)
  days!: number | null;

  @MayBeLeftOut('Needed if the window gets shorter and would remove events.')
  @Satisfies((value) => typeof value === 'boolean', 'must be true or false')
  confirm?: boolean;
}

export class RetentionWindow {
  @ApiProperty({ type: 'integer', description: 'The window in force.' })
  days!: number;

  @ApiProperty({ description: 'Whether the workspace has set it.' })
  isOwn!: boolean;

  @ApiProperty({ type: 'integer' })
  defaultDays!: number;
}

export class WindowPreview {
  @ApiProperty({ type: 'integer' })
  days!: number;

  @ApiProperty({ description: 'When the next sweep is due. The counts are for that instant.' })
  sweepAt!: Date;

  @ApiProperty({ type: 'integer', description: 'Events that the sweep would remove.' })
  removes!: number;

  @ApiProperty({ type: 'integer', description: 'Further events past the window, which go once no outbox holds them.' })
  held!: number;

  @ApiProperty({ description: 'False if there are too many to count, so that the counts are lower bounds.' })
  isExact!: boolean;
}
