import { applyDecorators } from '@nestjs/common';
import { ApiProperty, ApiPropertyOptional } from '@nestjs/swagger';
import { Type } from 'class-transformer';
import { IsObject, IsOptional, ValidateBy, ValidateNested } from 'class-validator';
import { isId } from './ids.js';
import type { Shape } from './validate.js';

// Each of these both checks a field of a request and describes it in OpenAPI.

/** A rule whose message continues the field's name. */
export function Satisfies(test: (value: unknown) => boolean, message: string): PropertyDecorator {
  return ValidateBy({ name: 'satisfies', validator: { validate: test } }, { message });
}

/** Goes above the field's rule. Null counts as left out. */
export function MayBeLeftOut(description?: string): PropertyDecorator {
  return applyDecorators(ApiPropertyOptional(description ? { description } : {}), IsOptional());
}

export function IsText(maxLength = 200): PropertyDecorator {
  return applyDecorators(
    ApiProperty({ type: String, minLength: 1, maxLength }),
    Satisfies(
      (value) => typeof value === 'string' && value.length <= maxLength && value.trim() !== '',
      `must be text of 1 to ${maxLength} characters, and not blank`,
    ),
  );
}

export function IsId(): PropertyDecorator {
  return applyDecorators(ApiProperty({ type: String, format: 'uuid' }), Satisfies(isId, 'must be an id'));
}

export function IsOneOf(values: readonly string[]): PropertyDecorator {
  return applyDecorators(
    ApiProperty({ type: String, enum: [...values] }),
    Satisfies((value) => values.includes(value as string), `must be one of ${values.join(', ')}`),
  );
}

export function IsWholeNumber(
  minimum: number,
  maximum: number,
  { unit, example }: { unit?: string; example?: number } = {},
): PropertyDecorator {
  return applyDecorators(
    ApiProperty({ type: 'integer', minimum, maximum, example, description: unit && `In ${unit}.` }),
    Satisfies(
      (value) => typeof value === 'number' && Number.isInteger(value) && value >= minimum && value <= maximum,
      `must be a whole number ${unit ? `of ${unit} ` : ''}from ${minimum} to ${maximum}`,
    ),
  );
}

export function IsShaped(shape: Shape<object>): PropertyDecorator {
  return applyDecorators(
    ApiProperty({ type: shape }),
    Type(() => shape),
    IsObject(),
    ValidateNested(),
  );
}

export function IsListOf(shape: Shape<object>, maxItems: number): PropertyDecorator {
  return applyDecorators(
    ApiProperty({ type: [shape], minItems: 1, maxItems }),
    Type(() => shape),
    Satisfies(
      (list) =>
        Array.isArray(list) &&
        list.length >= 1 &&
        list.length <= maxItems &&
        list.every((item) => item instanceof shape),
      `must be a list of 1 to ${maxItems} objects`,
    ),
    ValidateNested(),
  );
}
