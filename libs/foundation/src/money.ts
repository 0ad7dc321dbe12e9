import { applyDecorators } from '@nestjs/common';
import { ApiProperty } from '@nestjs/swagger';
import { Transform } from 'class-transformer';
import { IsISO4217CurrencyCode } from 'class-validator';
import { IsWholeNumber } from './fields.js';
import { InvalidInput } from './refusals.js';

/** In minor units. Fifteen digits are exact as a JSON number, and as a `float8` read from PostgreSQL. */
export const MAX_AMOUNT = 999_999_999_999_999;

export function IsAmount(): PropertyDecorator {
  return IsWholeNumber(0, MAX_AMOUNT, { unit: 'minor units', example: 1250 });
}

/** An ISO 4217 code in any letter case, which is read as capitals. */
export function IsCurrency(): PropertyDecorator {
  return applyDecorators(
    ApiProperty({ type: String, description: 'An ISO 4217 code.', example: 'EUR' }),
    Transform(({ value }: { value: unknown }) => (typeof value === 'string' ? value.toUpperCase() : value)),
    IsISO4217CurrencyCode({ message: 'must be an ISO 4217 code, such as EUR' }),
  );
}

/** The exact sum of the lines, which `field` names if it is too large. */
export function totalOf(lines: readonly { quantity: number; unitAmount: number }[], field: string): number {
  const total = lines.reduce((sum, line) => sum + BigInt(line.quantity) * BigInt(line.unitAmount), 0n);
  if (total > MAX_AMOUNT) throw new InvalidInput(field, `must add up to at most ${MAX_AMOUNT} minor units`);
  return Number(total);
}
