import { ApiProperty, type SchemaObject } from '@nestjs/swagger';
import type { Timing } from '../../timings/index.js';
import { INSTANT } from '../fields.js';

const instant = { type: 'string', format: 'date-time' };
const start = { type: 'string', description: 'A local date and time, with no offset.', example: '2027-01-31T09:00:00' };

const recurring = {
  timeZone: { type: 'string', default: 'UTC', example: 'Europe/Berlin' },
  startsAt: instant,
  endsAt: instant,
  except: { type: 'array', items: { type: 'string', format: 'date' }, description: 'Local dates to leave out.' },
};

function kindOf(kind: Timing['kind'], required: Record<string, SchemaObject>, optional = {}): SchemaObject {
  return {
    title: kind,
    type: 'object',
    required: ['kind', ...Object.keys(required)],
    properties: { kind: { type: 'string', enum: [kind] }, ...required, ...optional },
  };
}

export const TIMING = {
  example: { kind: 'cron', expression: '0 9 * * MON', timeZone: 'Europe/Berlin' },
  oneOf: [
    kindOf('cron', { expression: { type: 'string', example: '20 5 * * *' } }, recurring),
    kindOf('rrule', { rule: { type: 'string', example: 'FREQ=MONTHLY;BYDAY=-1FR' }, start }, recurring),
    kindOf('every', { interval: { type: 'string', example: 'P1M' }, start }, recurring),
    kindOf('once', { at: instant }),
  ],
};

export class PreviewRequest {
  @ApiProperty(TIMING) timing!: Timing;
  @ApiProperty({ ...INSTANT, description: 'Exclusive.' }) after!: string;
  @ApiProperty({ type: 'integer', minimum: 1, maximum: 1000, example: 3 }) count!: number;
}

export class Preview {
  @ApiProperty({ ...INSTANT, isArray: true, description: 'Fewer than `count` if the timing ends.' })
  occurrences!: Date[];

  @ApiProperty({ description: 'The timing in plain words.' }) description!: string;
}
