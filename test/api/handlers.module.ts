import { Injectable, Module } from '@nestjs/common';
import { FinalFailure, RunHandler, Sweep, type Pass, type Run } from 'tickwork/scheduling';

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

/** Finds one record, which always fails, in each workspace that it is given. */
@Injectable()
export class StuckPass implements Pass {
  readonly name = 'stuck';
  readonly options = { attempts: 1 };
  readonly workspaceIds: string[] = [];

  discover() {
    return { sql: `SELECT unnest($1::text[]) AS workspace_id, 'r1' AS id`, parameters: [this.workspaceIds] };
  }

  async apply(): Promise<number> {
    throw new Error('Still stuck');
  }
}

@Sweep('test.sweep', { timing: { kind: 'cron', expression: '0 0 29 2 *' }, passes: [StuckPass] })
class TestSweep {}

@Module({ providers: [OpenHandler, ClosedHandler, StuckPass, TestSweep] })
export class HandlersModule {}
