import type { LoggerService } from '@nestjs/common';
import { pino, type DestinationStream, type Level, type Logger } from 'pino';

// Nest announces every module and route as it starts.
const START_UP_CHATTER = ['NestFactory', 'InstanceLoader', 'RoutesResolver', 'RouterExplorer', 'NestApplication'];

/** Nest's logger, as one line of JSON an entry. The members of an object that is logged become fields. */
export class JsonLogger implements LoggerService {
  private readonly pino: Logger;

  constructor(level: string, destination?: DestinationStream) {
    const formatters = { level: (label: string) => ({ level: label }) };
    this.pino = pino({ level, formatters, timestamp: pino.stdTimeFunctions.isoTime }, destination);
  }

  readonly verbose = this.writer('trace');
  readonly debug = this.writer('debug');
  readonly log = this.writer('info');
  readonly warn = this.writer('warn');
  readonly error = this.writer('error');
  readonly fatal = this.writer('fatal');

  private writer(level: Level): (...parts: unknown[]) => void {
    return (...parts) => {
      const context = parts.length > 1 && typeof parts.at(-1) === 'string' ? String(parts.pop()) : undefined;
      const fields: Record<string, unknown> = { context };
      for (const part of parts) {
        // An error's other members may hold a statement's parameters, and so a secret.
        if (part instanceof Error) Object.assign(fields, { msg: fields.msg ?? part.message, stack: part.stack });
        else if (typeof part === 'object') Object.assign(fields, part);
        else if (part !== undefined) fields['msg' in fields ? 'stack' : 'msg'] = part;
      }
      this.pino[level === 'info' && START_UP_CHATTER.includes(context ?? '') ? 'debug' : level](fields);
    };
  }
}
