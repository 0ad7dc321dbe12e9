import { ApiProperty, ApiPropertyOptional } from '@nestjs/swagger';
import { Transform, Type } from 'class-transformer';
import { PageQuery } from 'tickwork/tenancy';
import { IsText, IsWholeNumber, MayBeLeftOut, Satisfies } from '#foundation';
import { MAX_FILTERS, MAX_VERSION } from '../limits.js';
import type { StoredType } from '../types/object-type.js';

export type Value = string | number | boolean;
export type Values = Record<string, Value | null>;

export class NewRecord {
  @ApiProperty({ type: Object, description: 'By field name. Null is no value.', example: { renewsOn: '2027-06-01' } })
  values!: Values;
}

/** Changes the values that it names, and keeps the rest. */
export class RecordChange extends NewRecord {
  @ApiProperty({ type: 'integer', description: 'The version that was read. Any other is refused.' })
  version!: number;
}

export class CustomRecord extends NewRecord {
  @ApiProperty({ format: 'uuid' })
  id!: string;

  @ApiProperty({ example: 'contract' })
  objectType!: string;

  @ApiProperty({ type: 'integer' })
  version!: number;

  @ApiProperty()
  createdAt!: Date;

  @ApiProperty()
  updatedAt!: Date;
}

export class RecordQuery extends PageQuery {
  @MayBeLeftOut()
  @ApiPropertyOptional({
    type: [String],
    example: ['renewsOn:gte:2027-06-01'],
    description: '`FIELD:OPERATOR:VALUE` with eq, ne, lt, lte, gt, gte or prefix; `FIELD:missing`; `FIELD:present`.',
  })
  @Transform(({ value }: { value: unknown }) => (typeof value === 'string' ? [value] : value))
  @Satisfies(
    (list) => Array.isArray(list) && list.length <= MAX_FILTERS && list.every((item) => typeof item === 'string'),
    `must be at most ${MAX_FILTERS} texts, such as status:eq:active`,
  )
  filter?: string[];

  @MayBeLeftOut('A field, with `-` before it for descending order.')
  @IsText()
  sort?: string;
}

export class RecordRemoval {
  @MayBeLeftOut('Refuse if the record is at another version.')
  @Type(() => Number)
  @IsWholeNumber(1, MAX_VERSION)
  version?: number;
}

export interface StoredRecord {
  id: string;
  version: number;
  typeVersion: number;
  /** By the field's slot. */
  data: Record<number, Value>;
  /** The instant of each of its schedules, by the trigger's slot. */
  scheduled: Record<number, string>;
  createdAt: Date;
  updatedAt: Date;
}

export function toRecord(type: StoredType, { id, version, data, createdAt, updatedAt }: StoredRecord): CustomRecord {
  const values = Object.fromEntries(type.fields.map(({ name, slot }) => [name, data[slot] ?? null]));
  return { id, objectType: type.name, version, values, createdAt, updatedAt };
}

/** Without the values of removed fields. */
export function liveData({ fields }: StoredType, data: StoredRecord['data']): StoredRecord['data'] {
  return Object.fromEntries(fields.flatMap(({ slot }) => (data[slot] === undefined ? [] : [[slot, data[slot]]])));
}
