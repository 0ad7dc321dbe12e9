import { ApiProperty } from '@nestjs/swagger';
import { Transform } from 'class-transformer';
import { applyDecorators } from '@nestjs/common';
import { IsOneOf, IsText, MayBeLeftOut, Satisfies } from '#foundation';
import { DATE_ORDERS, type DateOrder } from './dates.js';
import { DECIMAL_MARKS, type DecimalMark } from './numbers.js';

function IsFlag(): PropertyDecorator {
  return applyDecorators(
    ApiProperty({ type: Boolean }),
    Transform(({ value }: { value: unknown }) => (value === 'true' ? true : value === 'false' ? false : value)),
    Satisfies((value) => typeof value === 'boolean', 'must be true or false'),
  );
}

function isEncoding(label: unknown): boolean {
  try {
    return typeof label === 'string' && Boolean(new TextDecoder(label));
  } catch {
    return false;
  }
}

export class ImportOptions {
  @MayBeLeftOut('Checks the file and answers what would happen, but saves nothing.')
  @IsFlag()
  dryRun?: boolean;

  @MayBeLeftOut('Bills each new subscription from its start, past periods included, unless its row gives billFrom.')
  @IsFlag()
  billPast?: boolean;

  @MayBeLeftOut('Whether 01/02/2027 has its day or its month first.')
  @IsOneOf(DATE_ORDERS)
  dateOrder?: DateOrder;

  @MayBeLeftOut('The decimal mark.')
  @IsOneOf(DECIMAL_MARKS)
  decimal?: DecimalMark;

  @MayBeLeftOut('The default is utf-8.')
  @ApiProperty({ type: String, example: 'windows-1252' })
  @Satisfies(isEncoding, 'must name an encoding, such as utf-8, windows-1252 or utf-16le')
  encoding?: string;

  @MayBeLeftOut('The headers of columns to leave unread, with commas between them.')
  @IsText(2000)
  ignoreColumns?: string;
}
