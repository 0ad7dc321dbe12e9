import { ApiPropertyOptional } from '@nestjs/swagger';
import { IsIn, IsOptional, IsString } from 'class-validator';
import { SCHEDULE_STATES, type ScheduleState } from '../../schedules/schedule.js';
import { OwnerQuery } from '../owner-query.js';

export class ScheduleQuery extends OwnerQuery {
  @ApiPropertyOptional({ enum: SCHEDULE_STATES })
  @IsOptional()
  @IsIn(SCHEDULE_STATES)
  state?: ScheduleState;
}

export class AdminScheduleQuery extends ScheduleQuery {
  @ApiPropertyOptional()
  @IsOptional()
  @IsString()
  workspaceId?: string;
}
