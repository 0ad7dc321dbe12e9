import type { ApiPropertyOptions } from '@nestjs/swagger';
import { ApiProperty } from '@nestjs/swagger';

// OpenAPI descriptions of fields that many schemas have. The library's own services validate the values.

export const ID = { type: String, format: 'uuid' } satisfies ApiPropertyOptions;
export const COUNT = { type: 'integer' } satisfies ApiPropertyOptions;
export const INSTANT = { type: String, format: 'date-time' } satisfies ApiPropertyOptions;
export const INSTANT_OR_NULL = { ...INSTANT, nullable: true } satisfies ApiPropertyOptions;
export const TEXT_OR_NULL = { type: String, nullable: true } satisfies ApiPropertyOptions;
export const ANY_JSON = { type: Object, nullable: true, description: 'Any JSON value.' } satisfies ApiPropertyOptions;

export const DURATION = {
  oneOf: [
    { type: 'integer', description: 'Milliseconds.' },
    { type: 'string', description: 'ISO 8601, days and shorter.', example: 'PT30S' },
  ],
};

export class RecordOwner {
  @ApiProperty({ example: 'contract', maxLength: 100 }) type!: string;
  @ApiProperty({ example: '42', maxLength: 200 }) id!: string;
}
