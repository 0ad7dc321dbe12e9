import { Controller, Get, Header, Res } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiProduces, ApiServiceUnavailableResponse, ApiTags } from '@nestjs/swagger';
import type { Response } from 'express';
import { prometheusContentType } from 'prom-client';
import { PublicRoutes } from 'tickwork/tenancy';
import { Metrics } from './metrics.js';
import { Readiness, ReadinessReport } from './readiness.js';

@ApiTags('Health')
@PublicRoutes()
@Controller()
export class SignalsController {
  constructor(
    private readonly readiness: Readiness,
    private readonly metrics: Metrics,
  ) {}

  @Get('health/live')
  @ApiOperation({ summary: 'Answer as long as the process does' })
  live(): { status: 'live' } {
    return { status: 'live' };
  }

  @Get('health/ready')
  @ApiOperation({ summary: 'Check PostgreSQL, Redis and the migrations' })
  @ApiOkResponse({ type: ReadinessReport })
  @ApiServiceUnavailableResponse({ type: ReadinessReport })
  async ready(@Res({ passthrough: true }) response: Response): Promise<ReadinessReport> {
    const report = await this.readiness.report();
    if (report.status === 'unready') response.status(503);
    return report;
  }

  @Get('metrics')
  @ApiOperation({ summary: `This process's metrics, for Prometheus` })
  @ApiProduces('text/plain')
  @Header('Content-Type', prometheusContentType)
  scrape(): Promise<string> {
    return this.metrics.text();
  }
}
