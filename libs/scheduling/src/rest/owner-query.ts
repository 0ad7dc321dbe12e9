import { ApiPropertyOptional } from '@nestjs/swagger';
import { IsOptional, IsString, ValidateIf } from 'class-validator';
import { PageQuery } from 'tickwork/tenancy';
import type { Owner } from '../handlers/handler.js';

const namesOwner = ({ ownerType, ownerId }: OwnerQuery): boolean => (ownerType ?? ownerId) !== undefined;

/** The filters that schedules and runs share. */
export class OwnerQuery extends PageQuery {
  @ApiPropertyOptional()
  @IsOptional()
  @IsString()
  handler?: string;

  @ApiPropertyOptional({ description: 'Together with `ownerId`.' })
  @ValidateIf(namesOwner)
  @IsString()
  ownerType?: string;

  @ApiPropertyOptional({ description: 'Together with `ownerType`.' })
  @ValidateIf(namesOwner)
  @IsString()
  ownerId?: string;
}

export function toFilter<Query extends OwnerQuery>(
  query: Query,
): Omit<Query, 'ownerType' | 'ownerId'> & { owner?: Owner } {
  const { ownerType: type, ownerId: id, ...filter } = query;
  return type === undefined || id === undefined ? filter : { ...filter, owner: { type, id } };
}
