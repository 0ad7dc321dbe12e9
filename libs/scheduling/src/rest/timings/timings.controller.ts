import { Body, Controller, HttpCode, Post } from '@nestjs/common';
import { ApiBody, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { WorkspaceRoutes } from 'tickwork/tenancy';
import { previewTiming } from '../../timings/index.js';
import type { TimingPreviewRequest } from '../../timings/preview-timing.js';
import { Preview, PreviewRequest } from './timing.schemas.js';

@ApiTags('Timings')
@WorkspaceRoutes()
@Controller('v1/timings')
export class TimingsController {
  @Post('preview')
  @HttpCode(200)
  @ApiOperation({ summary: `List a timing's next occurrences, and say it in words` })
  @ApiBody({ type: PreviewRequest })
  @ApiOkResponse({ type: Preview })
  preview(@Body() request: TimingPreviewRequest): Preview {
    return previewTiming(request);
  }
}
