import { ApiProperty } from '@nestjs/swagger';
import { PageQuery } from 'tickwork/tenancy';
import { IsAmount, IsCurrency, IsId, IsListOf, IsText, MayBeLeftOut } from '#foundation';
import { IsAccountCode } from '../accounts/account.js';
import { IsDay } from './fields.js';

export class EntryLine {
  @IsAccountCode()
  account!: string;

  @MayBeLeftOut()
  @IsAmount()
  debit?: number;

  @MayBeLeftOut()
  @IsAmount()
  credit?: number;
}

export class EntryContent {
  @IsText(500)
  memo!: string;

  @IsCurrency()
  currency!: string;

  @IsListOf(EntryLine, 1000)
  lines!: EntryLine[];
}

export class NewEntry extends EntryContent {
  @IsDay()
  date!: string;
}

export class NewReversal {
  @MayBeLeftOut("The entry's own date by default.")
  @IsDay()
  date?: string;

  @MayBeLeftOut()
  @IsText(500)
  memo?: string;
}

export class EntrySource {
  @ApiProperty({ example: 'invoice' })
  type!: string;

  @ApiProperty()
  id!: string;
}

export class JournalEntry extends NewEntry {
  @IsId()
  id!: string;

  @ApiProperty()
  source!: EntrySource;

  @ApiProperty({ type: String, format: 'uuid', nullable: true })
  reverses!: string | null;

  @ApiProperty({ type: String, format: 'uuid', nullable: true })
  reversedBy!: string | null;

  @ApiProperty()
  postedAt!: Date;
}

export class EntryQuery extends PageQuery {
  @MayBeLeftOut('The id of an invoice, a payment, a recurring entry or a spread.')
  @IsText()
  sourceId?: string;

  @MayBeLeftOut()
  @IsDay()
  from?: string;

  @MayBeLeftOut('Inclusive.')
  @IsDay()
  to?: string;
}
