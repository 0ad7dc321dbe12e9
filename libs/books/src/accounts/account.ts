import { applyDecorators } from '@nestjs/common';
import { ApiProperty } from '@nestjs/swagger';
import { IsId, IsOneOf, IsText, MayBeLeftOut, Satisfies } from '#foundation';
import { ACCOUNT_TYPES, DEFAULT_CHART, type AccountRole, type AccountType } from './default-chart.js';

const CODE = /^[A-Za-z0-9][\w.-]{0,31}$/;

export function IsAccountCode(): PropertyDecorator {
  return applyDecorators(
    ApiProperty({ type: String, pattern: CODE.source, description: "An account's code.", example: '4000' }),
    Satisfies(
      (value) => typeof value === 'string' && CODE.test(value),
      'must be an account code, as text of up to 32 letters, digits, dots and dashes, such as "4000"',
    ),
  );
}

export class NewAccount {
  @IsAccountCode()
  code!: string;

  @IsText()
  name!: string;

  @IsOneOf(ACCOUNT_TYPES)
  type!: AccountType;
}

export class AccountChange {
  @MayBeLeftOut()
  @IsAccountCode()
  code?: string;

  @MayBeLeftOut()
  @IsText()
  name?: string;
}

export class Account extends NewAccount {
  @IsId()
  id!: string;

  @ApiProperty({ type: String, enum: Object.keys(DEFAULT_CHART), nullable: true })
  role!: AccountRole | null;
}
