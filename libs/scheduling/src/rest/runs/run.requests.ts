import { ApiPropertyOptional } from '@nestjs/swagger';
import { IsIn, IsOptional, IsString } from 'class-validator';
import { RUN_STATES, type RunState } from '../../runs/run-record.js';
import { OwnerQuery } from '../owner-query.js';

const ORDERS = ['oldest', 'newest'] as const;

export class RunQuery extends OwnerQuery {
  @ApiPropertyOptional({ format: 'uuid' })
  @IsOptional()
  @IsString()
  scheduleId?: string;

  @ApiPropertyOptional({ enum: RUN_STATES })
  @IsOptional()
  @IsIn(RUN_STATES)
  state?: RunState;

  @ApiPropertyOptional({ enum: ORDERS, default: 'oldest', description: 'Which comes first, by due time.' })
  @IsOptional()
  @IsIn(ORDERS)
  order?: 'oldest' | 'newest';
}

export class AdminRunQuery extends RunQuery {
  @ApiPropertyOptional()
  @IsOptional()
  @IsString()
  workspaceId?: string;
}

export class Retry {
  @ApiPropertyOptional({ description: 'Redoes this step and those after it.' })
  @IsOptional()
  @IsString()
  fromStep?: string;
}
