import { createHash } from 'node:crypto';
import { promisify } from 'node:util';
import { Injectable, type CanActivate, type ExecutionContext } from '@nestjs/common';
import { raw, type Request, type Response } from 'express';
import type { Door } from 'tickwork/tenancy';
import { Conflict, Refusal } from '#foundation';

export const MAX_FILE_BYTES = 32 * 1024 * 1024;
const MAX_IMPORTS_AT_ONCE = 3;

export const importIsRunning = (): Refusal => new Conflict('Another import is running in this workspace: wait for it');

export interface UploadRequest extends Request {
  door: Door & { role: 'workspace' };
  upload: { file: Buffer; signal: AbortSignal };
}

const readBody = promisify(raw({ type: () => true, limit: MAX_FILE_BYTES }));

/** Takes the file in. As a guard, it runs after the key is checked and before `Idempotency-Key` is compared. */
@Injectable()
export class UploadGuard implements CanActivate {
  private readonly importing = new Set<string>();

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const request = context.switchToHttp().getRequest<UploadRequest>();
    const response = context.switchToHttp().getResponse<Response>();
    if (request.body !== undefined || request.is('multipart')) {
      throw new Refusal(415, 'The body must be the file itself, sent with "Content-Type: text/csv"');
    }
    if (request.socket.destroyed) return false;
    const signal = this.takeTurn(request.door.workspaceId, response);
    await readBody(request, response).catch(({ status = 400, message }: Error & { status?: number }) => {
      throw new Refusal(
        status,
        status === 413 ? `The file must be at most ${MAX_FILE_BYTES} bytes: split it` : message,
      );
    });
    const file = (request.body as Buffer | undefined) ?? Buffer.alloc(0);
    request.upload = { file, signal };
    request.body = { sha256: createHash('sha256').update(file).digest('hex') };
    return true;
  }

  /** Bounds the memory that imports hold. The signal tells that the caller has gone. */
  private takeTurn(workspaceId: string, response: Response): AbortSignal {
    if (this.importing.has(workspaceId)) throw importIsRunning();
    if (this.importing.size >= MAX_IMPORTS_AT_ONCE) throw new Refusal(429, 'Too many imports are running. Try again.');
    this.importing.add(workspaceId);
    const caller = new AbortController();
    response.once('close', () => {
      this.importing.delete(workspaceId);
      caller.abort(new Refusal(400, 'The caller went away, so nothing was imported'));
    });
    return caller.signal;
  }
}
