import { Injectable } from '@nestjs/common';
import { Doors } from 'tickwork/tenancy';
import { Clock, MINUTE } from '#foundation';
import { HandlerRegistry } from '../../handlers/handler-registry.js';
import { isSweep } from '../../handlers/run-handler.js';
import { EngineSettings } from '../../options.js';
import { raiseCauses, type Cause } from '../causes.js';
import { NoticeSettings } from '../notice-options.js';
import { lockNotices } from '../notices.sql.js';
import { clearFindings, findDifferences, type Finding, type Lookout, type Symptom } from './findings.sql.js';

const MISSING_AFTER = 10 * MINUTE;

const MESSAGES: Record<Symptom, (name: string, since: string) => string> = {
  undispatched: (name, since) =>
    `${name} is overdue: work due since ${since} has not been dispatched. Check that a worker is running and can reach Redis.`,
  unstarted: (name, since) =>
    `${name} is overdue: a run queued since ${since} is not done. Check that workers are running, can reach Redis and keep up.`,
  abandoned: (name, since) =>
    `${name} is overdue: a run lost its worker at ${since}, and no other has taken it over. Check that a worker is running.`,
  'no-worker': (name, since) =>
    `${name} has never had a worker, though it has been known since ${since}. Start a worker that has it.`,
  missing: (name, since) =>
    `Work is waiting for ${name}, which no worker has had since ${since}. Start a worker that has it, by this name or as a former name. ` +
    'If it is gone for good, list it in the `retired` option and remove any schedules that you saved for it.',
};

/** Finds the trouble that nothing is left running to report: overdue work and missing handlers. */
@Injectable()
export class Detector {
  private firstLook?: Date;

  constructor(
    private readonly doors: Doors,
    private readonly clock: Clock,
    private readonly registry: HandlerRegistry,
    private readonly engine: EngineSettings,
    private readonly settings: NoticeSettings,
  ) {}

  detect(): Promise<void> {
    return this.doors.system(async (tx) => {
      if ((await findDifferences(tx, this.lookout())).length === 0) return;
      // Another process may be storing the same findings, so look again once it has.
      await lockNotices(tx);
      const lookout = this.lookout();
      const findings = await findDifferences(tx, lookout);
      await raiseCauses(tx, findings.flatMap(toCause), lookout.now);
      await clearFindings(
        tx,
        findings.filter(({ since }) => since === null),
      );
    });
  }

  private lookout(): Lookout {
    const now = this.clock.now();
    return {
      now,
      overdueBefore: new Date(Number(now) - this.settings.overdueAfter),
      missingBefore: new Date(Number(now) - MISSING_AFTER),
      sweeps: this.registry.all().flatMap((handler) => (isSweep(handler) ? handler.name : [])),
      knownSince: (this.firstLook ??= now),
      retired: this.engine.retired,
    };
  }
}

function toCause({ kind, subject, workspace_id: workspaceId, ref, since }: Finding): Cause[] {
  return since ? [{ kind, subject, workspaceId, ref, message: MESSAGES[ref](subject, since.toISOString()) }] : [];
}
