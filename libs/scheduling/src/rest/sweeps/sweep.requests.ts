import { ApiPropertyOptional, IntersectionType, PickType } from '@nestjs/swagger';
import { IsString, ValidateIf } from 'class-validator';
import { PageQuery } from 'tickwork/tenancy';
import { RunQuery } from '../runs/run.requests.js';

// Unlike IsOptional, this refuses null, which would widen a release to every record.
const IfGiven = (): PropertyDecorator => ValidateIf((_, value) => value !== undefined);

export class SweepHistoryQuery extends PickType(RunQuery, ['state', 'limit', 'cursor']) {}

export class QuarantineSelection {
  @ApiPropertyOptional({ format: 'uuid' }) @IfGiven() @IsString() id?: string;
  @ApiPropertyOptional() @IfGiven() @IsString() pass?: string;
  @ApiPropertyOptional() @IfGiven() @IsString() workspaceId?: string;
  @ApiPropertyOptional() @IfGiven() @IsString() recordId?: string;
}

export class QuarantineQuery extends IntersectionType(QuarantineSelection, PageQuery) {}
