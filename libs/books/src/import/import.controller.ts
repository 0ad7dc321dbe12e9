import { Controller, HttpCode, Post, Query, Req, Res, UseGuards } from '@nestjs/common';
import { ApiBody, ApiConsumes, ApiOkResponse, ApiOperation, ApiProduces, ApiTags } from '@nestjs/swagger';
import type { Response } from 'express';
import { WorkspaceRoutes } from 'tickwork/tenancy';
import { InvalidInput, Refusal } from '#foundation';
import { ImportOptions } from './import-options.js';
import { ImportReport } from './import-report.js';
import { SubscriptionImport } from './subscription-import.js';
import { UploadGuard, type UploadRequest } from './upload.guard.js';

const JSON_LINES = 'application/x-ndjson';
const FILE = { schema: { type: 'string', format: 'binary' } };

@ApiTags('Subscriptions')
@WorkspaceRoutes()
@UseGuards(UploadGuard)
@Controller('v1/books/subscriptions/import')
export class ImportController {
  constructor(private readonly subscriptionImport: SubscriptionImport) {}

  @Post()
  @HttpCode(200)
  @ApiOperation({ summary: 'Import subscriptions from CSV, all or none' })
  @ApiConsumes('text/csv')
  @ApiBody(FILE)
  @ApiOkResponse({ type: ImportReport })
  run(@Req() { door, upload }: UploadRequest, @Query() options: ImportOptions): Promise<ImportReport> {
    return this.subscriptionImport.run(door.workspaceId, upload.file, options, { signal: upload.signal });
  }

  @Post('stream')
  @HttpCode(200)
  @ApiOperation({ summary: 'The same import, with its progress' })
  @ApiConsumes('text/csv')
  @ApiBody(FILE)
  @ApiProduces(JSON_LINES)
  @ApiOkResponse({ description: 'Lines of `{progress}`, and then one of `{report}` or `{problem}`.' })
  async stream(
    @Req() request: UploadRequest,
    @Query() options: ImportOptions,
    @Res() response: Response,
  ): Promise<void> {
    if (request.get('Idempotency-Key') !== undefined) {
      throw new InvalidInput('Idempotency-Key', 'cannot replay a stream: leave it out, as an import is safe to repeat');
    }
    const send = (line: object): void => {
      if (!response.headersSent) response.type(JSON_LINES).set('X-Accel-Buffering', 'no');
      response.write(`${JSON.stringify(line)}\n`);
    };
    const { file, signal } = request.upload;
    try {
      const onProgress = (progress: object): void => send({ progress });
      send({
        report: await this.subscriptionImport.run(request.door.workspaceId, file, options, { signal, onProgress }),
      });
    } catch (error) {
      if (!response.headersSent || !(error instanceof Refusal)) throw error;
      send({ problem: { ...error.details, status: error.status, detail: error.message } });
    }
    response.end();
  }
}
