import { ApiProperty, IntersectionType } from '@nestjs/swagger';
import { PageQuery } from 'tickwork/tenancy';
import { IsCurrency, IsId, IsOneOf, MayBeLeftOut } from '#foundation';
import { IsAccountCode } from '../accounts/account.js';
import { ACCOUNT_TYPES, type AccountType } from '../accounts/default-chart.js';
import { EntrySource } from '../journal/entry.js';
import { IsDay } from '../journal/fields.js';

/** In minor units. One that a JSON number cannot hold exactly is a string of digits. */
export type Sum = number | string;

export function toSum(value: bigint): Sum {
  return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
}

const SUM = {
  oneOf: [{ type: 'integer' }, { type: 'string', pattern: '^-?\\d+$' }],
  description: 'In minor units. A string only beyond 2^53, where a JSON number would be inexact.',
};

export class TrialBalanceQuery {
  @MayBeLeftOut('The last day that counts. Every entry counts by default.')
  @IsDay()
  asOf?: string;

  @MayBeLeftOut()
  @IsCurrency()
  currency?: string;
}

export class AccountBalance {
  @IsAccountCode() account!: string;
  @ApiProperty() name!: string;
  @IsOneOf(ACCOUNT_TYPES) type!: AccountType;
  @ApiProperty(SUM) debit!: Sum;
  @ApiProperty(SUM) credit!: Sum;
}

export class CurrencyBalance {
  @IsCurrency() currency!: string;
  @ApiProperty({ type: [AccountBalance] }) accounts!: AccountBalance[];
  @ApiProperty(SUM) debit!: Sum;
  @ApiProperty(SUM) credit!: Sum;
}

export class TrialBalance {
  @ApiProperty({ type: String, format: 'date', nullable: true }) asOf!: string | null;
  @ApiProperty({ type: [CurrencyBalance] }) currencies!: CurrencyBalance[];
}

export class LedgerQuery {
  @IsAccountCode()
  account!: string;

  @IsCurrency()
  currency!: string;

  @MayBeLeftOut()
  @IsDay()
  from?: string;

  @MayBeLeftOut('Inclusive.')
  @IsDay()
  to?: string;
}

export class LedgerPageQuery extends IntersectionType(LedgerQuery, PageQuery) {}

export class LedgerLine {
  @IsDay() date!: string;
  @IsId() entryId!: string;
  @ApiProperty() memo!: string;
  @ApiProperty() source!: EntrySource;
  @ApiProperty({ type: 'integer' }) debit!: number;
  @ApiProperty({ type: 'integer' }) credit!: number;
  @ApiProperty({ ...SUM, description: `Debits less credits, after this line. ${SUM.description}` }) balance!: Sum;
}

export class LedgerPage {
  @ApiProperty({ ...SUM, description: `Before this page. ${SUM.description}` }) openingBalance!: Sum;
  @ApiProperty({ type: [LedgerLine] }) data!: LedgerLine[];
  @ApiProperty({ type: String, nullable: true }) nextCursor!: string | null;
}
