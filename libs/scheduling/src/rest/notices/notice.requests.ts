import { ApiPropertyOptional } from '@nestjs/swagger';
import { IsIn, IsOptional, IsString } from 'class-validator';
import { PageQuery } from 'tickwork/tenancy';
import { NOTICE_STATES, type NoticeState } from '../../notices/notice.js';

const STATE_FILTERS = [...NOTICE_STATES, 'unresolved'];

export class NoticeQuery extends PageQuery {
  @ApiPropertyOptional({ enum: STATE_FILTERS, description: '`unresolved` is open or acknowledged.' })
  @IsOptional()
  @IsIn(STATE_FILTERS)
  state?: NoticeState | 'unresolved';

  @ApiPropertyOptional() @IsOptional() @IsString() kind?: string;
  @ApiPropertyOptional() @IsOptional() @IsString() subject?: string;
}

export class Acknowledgement {
  @ApiPropertyOptional({ default: 'admin', description: 'Who is seeing to it.' })
  @IsOptional()
  @IsString()
  by?: string;
}
