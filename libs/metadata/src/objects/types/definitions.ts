import { applyDecorators } from '@nestjs/common';
import { ApiProperty } from '@nestjs/swagger';
import { Type } from 'class-transformer';
import { ValidateNested } from 'class-validator';
import { IsOneOf, IsText, IsWholeNumber, MayBeLeftOut, Satisfies, type Shape } from '#foundation';
import { isEventType } from '../../ledger/event-types.js';
import { MAX_CHOICES, MAX_FIELDS, MAX_TRIGGERS, MAX_VERSION, SORTED_LENGTH } from '../limits.js';

export const FIELD_TYPES = ['text', 'number', 'boolean', 'date', 'date-time', 'choice', 'reference'] as const;
export type FieldType = (typeof FIELD_TYPES)[number];

const NAME = /^[A-Za-z][\w-]{0,62}$/;
const isName = (value: unknown): boolean => typeof value === 'string' && NAME.test(value);
const isChoice = (value: unknown): boolean =>
  typeof value === 'string' && value.trim() !== '' && value.length <= SORTED_LENGTH;

function IsName(example: string): PropertyDecorator {
  return applyDecorators(
    ApiProperty({ type: String, pattern: NAME.source, example }),
    Satisfies(isName, 'must be a letter and up to 62 more letters, digits, dashes or underscores'),
  );
}

function IsFlag(description: string): PropertyDecorator {
  return applyDecorators(
    ApiProperty({ type: Boolean, default: false }),
    MayBeLeftOut(description),
    Satisfies((value) => typeof value === 'boolean', 'must be true or false'),
  );
}

function AreNames(maxItems: number): PropertyDecorator {
  return applyDecorators(
    ApiProperty({ type: [String], maxItems }),
    Satisfies(
      (list) => Array.isArray(list) && list.length <= maxItems && list.every(isName),
      `must be a list of up to ${maxItems} names`,
    ),
  );
}

function AreDefinitions(shape: Shape<object>, maxItems: number): PropertyDecorator {
  return applyDecorators(
    ApiProperty({ type: [shape], maxItems }),
    Type(() => shape),
    Satisfies(
      (list) => Array.isArray(list) && list.length <= maxItems && list.every((item) => item instanceof shape),
      `must be a list of up to ${maxItems} objects`,
    ),
    ValidateNested(),
  );
}

export class FieldDefinition {
  @IsName('renewsOn')
  name!: string;

  @IsOneOf(FIELD_TYPES)
  type!: FieldType;

  @IsFlag('Every record has a value.')
  required?: boolean;

  @IsFlag('No two records have the same value.')
  unique?: boolean;

  @MayBeLeftOut('The values of a choice.')
  @ApiProperty({ type: [String], minItems: 1, maxItems: MAX_CHOICES })
  @Satisfies(
    (list) =>
      Array.isArray(list) &&
      list.length >= 1 &&
      list.length <= MAX_CHOICES &&
      list.every(isChoice) &&
      new Set(list).size === list.length,
    `must be a list of 1 to ${MAX_CHOICES} different texts, each of 1 to ${SORTED_LENGTH} characters`,
  )
  choices?: string[];

  @MayBeLeftOut('The object type that a reference points to.')
  @IsName('customer')
  to?: string;
}

export class TriggerDefinition {
  @IsName('renewal')
  name!: string;

  @IsName('renewsOn')
  field!: string;

  @MayBeLeftOut('An ISO 8601 duration, such as P30D.')
  @IsText(50)
  before?: string;

  @MayBeLeftOut('An ISO 8601 duration, in place of `before`.')
  @IsText(50)
  after?: string;

  @MayBeLeftOut('The local time of day. By default midnight for a date, and its own time for a date-time.')
  @ApiProperty({ type: String, example: '09:00' })
  @Satisfies(
    (value) => typeof value === 'string' && /^([01]\d|2[0-3])(:[0-5]\d){1,2}$/.test(value),
    'must be a time of day from 00:00 to 23:59:59, such as 09:00',
  )
  at?: string;

  @MayBeLeftOut('An IANA name. Default UTC.')
  @IsText(100)
  timeZone?: string;

  @ApiProperty({ example: 'contract.renewal-due' })
  @Satisfies(isEventType, 'must be 1 to 200 letters, digits, dots, colons, dashes or underscores')
  emit!: string;

  @IsFlag('Fire at once for an instant that is already past when the trigger or a date is saved.')
  firePast?: boolean;
}

export class NewObjectType {
  @IsName('contract')
  name!: string;

  @AreDefinitions(FieldDefinition, MAX_FIELDS)
  fields!: FieldDefinition[];

  @MayBeLeftOut()
  @AreDefinitions(TriggerDefinition, MAX_TRIGGERS)
  triggers?: TriggerDefinition[];
}

export class ObjectTypeChange {
  @IsWholeNumber(1, MAX_VERSION)
  version!: number;

  @MayBeLeftOut('Each is added, or replaces the whole definition that has its name.')
  @AreDefinitions(FieldDefinition, MAX_FIELDS)
  fields?: FieldDefinition[];

  @MayBeLeftOut('Their values are erased.')
  @AreNames(MAX_FIELDS)
  removeFields?: string[];

  @MayBeLeftOut('Each is added, or replaces the whole definition that has its name.')
  @AreDefinitions(TriggerDefinition, MAX_TRIGGERS)
  triggers?: TriggerDefinition[];

  @MayBeLeftOut()
  @AreNames(MAX_TRIGGERS)
  removeTriggers?: string[];
}
