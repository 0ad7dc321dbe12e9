import { STATUS_CODES } from 'node:http';
import { Catch, HttpException, Logger, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { Request, Response } from 'express';
import { describeError, Refusal } from '#foundation';
import { isDatabaseFault } from '../doors/database-faults.js';

export const PROBLEM_TYPE = 'application/problem+json';

/** Answers with an RFC 9457 problem document. */
export function sendProblem(response: Response, { status, message, details }: Refusal): void {
  if (status === 401 && !response.hasHeader('WWW-Authenticate')) response.setHeader('WWW-Authenticate', 'Bearer');
  if (status === 429 || status === 503) response.setHeader('Retry-After', '1');
  response
    .status(status)
    .type(PROBLEM_TYPE)
    .json({ ...details, type: 'about:blank', title: STATUS_CODES[status], status, detail: message });
}

@Catch()
export class ProblemFilter implements ExceptionFilter {
  private readonly logger = new Logger('Rest');

  catch(error: unknown, host: ArgumentsHost): void {
    const { method, path } = host.switchToHttp().getRequest<Request>();
    const response = host.switchToHttp().getResponse<Response>();
    const refusal = toRefusal(error);
    if (refusal.status >= 500) {
      this.logger.error(`${method} ${path} failed: ${describeError(error)}`, (error as Error | undefined)?.stack);
    }
    if (response.headersSent) response.destroy();
    else sendProblem(response, refusal);
  }
}

function toRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (isDatabaseFault(error)) return new Refusal(503, 'The database is busy or cannot be reached. Try again.');
  if (error instanceof HttpException) {
    // The body parser's error is the cause.
    const { limit } = Object(error.cause) as { limit?: number };
    if (limit) return new Refusal(error.getStatus(), `The body must be at most ${limit} bytes`);
    if (error.cause instanceof SyntaxError) return new Refusal(400, `The body is not valid JSON: ${error.message}`);
    return new Refusal(error.getStatus(), error.message);
  }
  return new Refusal(500, `The request failed on our side. The cause is in the service's log.`);
}
