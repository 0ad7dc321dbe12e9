import { Module } from '@nestjs/common';
import { FinalFailure, RunHandler, type Run } from 'tickwork/scheduling';

@RunHandler('test.open', { openToRest: true })
export class OpenHandler {
  async handle({ payload }: Run<{ fail?: boolean } | undefined>): Promise<void> {
    if (payload?.fail) throw new FinalFailure('Told to fail');
  }
}

@RunHandler('test.closed')
export class ClosedHandler {
  async handle(): Promise<void> {}
}

@Module({ providers: [OpenHandler, ClosedHandler] })
export class HandlersModule {}
