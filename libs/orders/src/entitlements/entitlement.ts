import { ApiProperty, PickType } from '@nestjs/swagger';
import { PageQuery } from 'tickwork/tenancy';
import { IsId, IsOneOf, IsText, MayBeLeftOut } from '#foundation';
import { ENTITLEMENT_STATES, type EntitlementState } from '../state-changes.js';

export class Entitlement {
  @IsId()
  id!: string;

  @IsText()
  customerRef!: string;

  @IsText()
  key!: string;

  @IsOneOf(ENTITLEMENT_STATES)
  state!: EntitlementState;

  @ApiProperty({ description: 'It reads as expired from this instant on, whether or not the sweep has come by.' })
  expiresAt!: Date;

  @ApiProperty()
  createdAt!: Date;
}

export class AccessQuery extends PickType(Entitlement, ['customerRef', 'key']) {}

export class Access {
  @ApiProperty()
  active!: boolean;

  @ApiProperty({ type: Date, nullable: true, description: 'Null unless it is active.' })
  expiresAt!: Date | null;
}

export class EntitlementQuery extends PageQuery {
  @MayBeLeftOut()
  @IsText()
  customerRef?: string;
}
