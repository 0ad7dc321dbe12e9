import { applyDecorators } from '@nestjs/common';
import { ApiProperty } from '@nestjs/swagger';
import { isISO8601 } from 'class-validator';
import { Satisfies } from '#foundation';

export function isDay(value: unknown): value is string {
  return typeof value === 'string' && /^[12]\d{3}-\d\d-\d\d$/.test(value) && isISO8601(value, { strict: true });
}

export function IsDay(): PropertyDecorator {
  return applyDecorators(
    ApiProperty({ type: String, format: 'date' }),
    Satisfies(isDay, 'must be a date, such as 2027-01-31'),
  );
}
