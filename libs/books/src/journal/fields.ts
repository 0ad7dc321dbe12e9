import { applyDecorators } from '@nestjs/common';
import { ApiProperty } from '@nestjs/swagger';
import { isISO8601, isTimeZone } from 'class-validator';
import { Satisfies } from '#foundation';

export function isDay(value: unknown): value is string {
  return typeof value === 'string' && /^(19[7-9]|2\d\d)\d-\d\d-\d\d$/.test(value) && isISO8601(value, { strict: true });
}

export function IsDay(): PropertyDecorator {
  return applyDecorators(
    ApiProperty({ type: String, format: 'date' }),
    Satisfies(isDay, 'must be a day from 1970 to 2999, such as 2027-01-31'),
  );
}

export function isMonth(value: unknown): value is string {
  return typeof value === 'string' && isDay(`${value}-01`);
}

export const NOT_A_MONTH = 'must be a month from 1970 to 2999, such as 2027-01';

export function IsMonth(): PropertyDecorator {
  return applyDecorators(ApiProperty({ type: String, example: '2027-01' }), Satisfies(isMonth, NOT_A_MONTH));
}

export function IsZone(): PropertyDecorator {
  return applyDecorators(
    ApiProperty({ type: String, example: 'Europe/Berlin' }),
    Satisfies(
      (value) => typeof value === 'string' && isTimeZone(value),
      'must be an IANA time zone, such as Europe/Berlin',
    ),
  );
}
