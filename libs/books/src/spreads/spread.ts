import { ApiProperty } from '@nestjs/swagger';
import { IsAmount, IsCurrency, IsId, IsText, IsWholeNumber, MAX_AMOUNT, MayBeLeftOut } from '#foundation';
import { IsAccountCode } from '../accounts/account.js';
import { IsMonth, IsZone } from '../journal/fields.js';

const MAX_MONTHS = 1200;

export class NewSpread {
  @IsText(500)
  memo!: string;

  @IsWholeNumber(1, MAX_AMOUNT, { unit: 'minor units', example: 120000 })
  amount!: number;

  @IsCurrency()
  currency!: string;

  @IsAccountCode()
  debitAccount!: string;

  @IsAccountCode()
  creditAccount!: string;

  @IsMonth()
  firstMonth!: string;

  @IsWholeNumber(1, MAX_MONTHS, { example: 12 })
  months!: number;

  @MayBeLeftOut('UTC by default.')
  @IsZone()
  timeZone?: string;
}

export class Spread extends NewSpread {
  @IsId()
  id!: string;

  @ApiProperty({ enum: ['active', 'finished', 'stopped'] })
  state!: 'active' | 'finished' | 'stopped';

  @IsWholeNumber(0, MAX_MONTHS)
  postedMonths!: number;

  @IsAmount()
  postedAmount!: number;

  @IsId()
  scheduleId!: string;

  @ApiProperty()
  createdAt!: Date;
}
