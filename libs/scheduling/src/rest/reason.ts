import { ApiPropertyOptional } from '@nestjs/swagger';
import { IsOptional, IsString } from 'class-validator';

export class Reason {
  @ApiPropertyOptional({ maxLength: 1000 })
  @IsOptional()
  @IsString()
  reason?: string;
}
