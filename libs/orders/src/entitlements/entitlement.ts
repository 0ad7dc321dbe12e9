import { ApiProperty } from '@nestjs/swagger';
import { PageQuery } from 'tickwork/tenancy';
import { IsId, IsOneOf, IsText, MayBeLeftOut } from '#foundation';

const STATES = ['active', 'expired', 'revoked'] as const;

export class Entitlement {
  @IsId()
  id!: string;

  @IsText()
  customerRef!: string;

  @IsText()
  key!: string;

  @IsOneOf(STATES)
  state!: (typeof STATES)[number];

  @ApiProperty({ description: 'It reads as expired from this instant on, whether or not the sweep has come by.' })
  expiresAt!: Date;

  @ApiProperty()
  createdAt!: Date;
}

export class EntitlementQuery extends PageQuery {
  @MayBeLeftOut()
  @IsText()
  customerRef?: string;
}
