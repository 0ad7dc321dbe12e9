import { Injectable, Logger, Optional } from '@nestjs/common';
import { Clock, describeError } from '#foundation';
import { Doors, isDatabaseFault, Tenants } from 'tickwork/tenancy';
import { isLeaseLost } from '../execution/fence.js';
import type { FencedRun } from '../execution/stepped-attempt.js';
import { FinalFailure } from '../handlers/signals.js';
import { clearSubject, raiseCauses } from '../notices/causes.js';
import { runAtomicPass } from './atomic-pass.js';
import type { PassDefinition, SweepDefinition } from './definition.js';
import { previewPass } from './dry-run.js';
import { PassSession, type SweepScope } from './pass-session.js';
import { clearPassFailure, EVERY_RECORD, openPass, PASS_FAILED, type PassState } from './pass-state.sql.js';
import { RecordPassRun } from './records/record-pass.js';
import { emptyReport, type PassReport, type SweepPreview, type SweepReport } from './reports.js';
import { runSystemPass } from './system-pass.js';

/** Runs a sweep's passes in order. One that fails is reported, and the next runs. */
@Injectable()
export class SweepRunner {
  private readonly logger = new Logger('Sweeps');

  constructor(
    private readonly doors: Doors,
    private readonly clock: Clock,
    @Optional() private readonly tenants?: Tenants,
  ) {}

  async run(sweep: SweepDefinition, run: FencedRun): Promise<SweepReport> {
    const scope = { doors: this.doors, clock: this.clock, signal: run.signal, fenceSql: run.fenceSql };
    const passes: PassReport[] = [];
    let fault: unknown;
    for (const pass of sweep.passes) {
      const report = emptyReport(pass.name);
      passes.push(report);
      await this.runPass(pass, scope, report).catch((error: unknown) => {
        // A fault may lie in one table, so the later passes get their chance before the run is tried again.
        if (!isDatabaseFault(error)) throw error;
        fault ??= error;
        report.moreLeft = true;
      });
      if (report.found > 0) await run.progress({ passes });
    }
    if (fault) throw fault;

    await this.doors.through(
      { role: 'system' },
      (tx) => clearSubject(tx, 'sweep-failed', sweep.handlerName),
      run.fenceSql,
    );
    const failed = passes.filter(({ error }) => error !== null);
    if (failed.length === 0) return { passes };
    await run.progress({ passes });
    throw new FinalFailure(failed.map(({ name, error }) => `${name}: ${error}`).join('; '));
  }

  async preview(sweep: SweepDefinition): Promise<SweepPreview> {
    const scope = { doors: this.doors, clock: this.clock, signal: new AbortController().signal, fenceSql: null };
    const passes = [];
    for (const pass of sweep.passes) passes.push(await previewPass(new PassSession(pass, scope), this.tenants));
    return { passes };
  }

  private async runPass(pass: PassDefinition, scope: SweepScope, report: PassReport): Promise<void> {
    const session = new PassSession(pass, scope);
    try {
      const state = await session.note((tx) => openPass(tx, pass.key, session.startedAt));
      let ref = EVERY_RECORD;
      await this.apply(session, state, report).catch((error: unknown) => {
        scope.signal.throwIfAborted();
        if (isLeaseLost(error) || isDatabaseFault(error)) throw error;
        report.error = describeError(error, 400);
        ref = '';
      });
      report.durationMs = session.elapsed();
      this.log(session, report);
      if (report.error !== null) {
        const cause = {
          kind: PASS_FAILED,
          subject: pass.key,
          ref,
          message: `The pass ${pass.key} failed: ${report.error}`,
        };
        await session.note((tx) => raiseCauses(tx, [cause], session.now()));
      } else if (state.isFailing) {
        await session.note((tx) => clearPassFailure(tx, pass.key, report.changed > 0));
      }
    } finally {
      session.close();
    }
  }

  private async apply(session: PassSession, state: PassState, report: PassReport): Promise<void> {
    if (session.isRecordPass()) return new RecordPassRun(session, state, report).run();
    if (session.isSystemPass()) return runSystemPass(session, report);
    if (session.isAtomicPass()) {
      for (const count of (await runAtomicPass(session, this.tenants)).values()) report.found = report.changed += count;
    }
  }

  private log(session: PassSession, { found, changed, failed, deferred, error, recordError }: PassReport): void {
    const counts = `${session.pass.key}: found ${found}, changed ${changed}, failed ${failed}, deferred ${deferred}`;
    if (error !== null) this.logger.error(`${counts}. The pass failed: ${error}`);
    else if (failed > 0) this.logger.warn(`${counts}. The last failure: ${recordError}`);
    else if (found > 0 || session.isAtomicPass()) this.logger.log(counts);
  }
}
