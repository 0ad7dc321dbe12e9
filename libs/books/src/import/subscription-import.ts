import { setImmediate as nextTurn } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Doors } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import { chunks, Clock, InvalidInput } from '#foundation';
import { Subscriptions } from '../subscriptions/subscriptions.js';
import { agreementsByRef } from '../subscriptions/subscriptions.sql.js';
import { candidateOf, differenceOf, type Candidate } from './candidate.js';
import type { ImportOptions } from './import-options.js';
import type { ImportProgress, ImportReport } from './import-report.js';
import { tryImportLock } from './import.sql.js';
import { Sheet, type Group } from './sheet.js';
import { importIsRunning } from './upload.guard.js';

// Small steps keep each statement, and each pause between two, far below the transaction's timeouts.
const SUBSCRIPTIONS_PER_STEP = 500;
const ROWS_PER_TURN = 50;

export interface ImportWatch {
  signal?: AbortSignal;
  onProgress?: (progress: ImportProgress) => void;
}

type Checked = Candidate & { group: Group };

@Injectable()
export class SubscriptionImport {
  constructor(
    private readonly doors: Doors,
    private readonly subscriptions: Subscriptions,
    private readonly clock: Clock,
  ) {}

  /** One transaction. After an error it goes on checking, so as to report the others, but saves no more. */
  async run(
    workspaceId: string,
    file: Uint8Array,
    options: ImportOptions,
    watch: ImportWatch = {},
  ): Promise<ImportReport> {
    const sheet = await Sheet.read(file, options);
    const { dryRun = false, billPast = false } = options;
    const report = { dryRun, rows: sheet.rowCount, created: 0, unchanged: 0, billedForPast: 0 };
    const now = this.clock.now();

    return this.doors.through({ role: 'workspace', workspaceId, byIndex: true }, async (tx) => {
      if (!(await tryImportLock(tx, workspaceId))) throw importIsRunning();
      let done = 0;
      const store = async (checked: Checked[], size: number): Promise<void> => {
        const { fresh, unchanged } = await sortOut(tx, sheet, checked);
        const inputs = fresh.map(({ input }) => input);
        if (!dryRun && sheet.errors.count === 0) await this.subscriptions.createMany(tx, inputs);
        report.created += fresh.length;
        report.unchanged += unchanged;
        report.billedForPast += fresh.filter(({ isBilledForPast }) => isBilledForPast).length;
        watch.onProgress?.({ done: (done += size), total: sheet.groups.length });
      };

      // Each step is checked while the database stores the one before.
      const steps = [...chunks(sheet.groups, SUBSCRIPTIONS_PER_STEP)];
      let checked = await check(sheet, steps[0]!, now, billPast);
      for (const [index, step] of steps.entries()) {
        [checked] = await Promise.all([
          check(sheet, steps[index + 1] ?? [], now, billPast),
          store(checked, step.length),
        ]);
        watch.signal?.throwIfAborted();
      }
      sheet.errors.refuseIfAny();
      return report;
    });
  }
}

async function check(sheet: Sheet, groups: Group[], now: Date, billPast: boolean): Promise<Checked[]> {
  const checked: Checked[] = [];
  let rowsThisTurn = 0;
  for (const group of groups) {
    try {
      const input = sheet.subscriptionOf(group);
      if (input) checked.push({ ...candidateOf(input, now, billPast), group });
    } catch (error) {
      if (!(error instanceof InvalidInput)) throw error;
      for (const { field, message } of error.errors) sheet.rejectField(group, field, message);
    }
    if ((rowsThisTurn += group.length) < ROWS_PER_TURN) continue;
    rowsThisTurn = 0;
    await nextTurn();
  }
  return checked;
}

/** Tells new subscriptions from those that are there already. One that is there on other terms is an error. */
async function sortOut(
  tx: EntityManager,
  sheet: Sheet,
  checked: Checked[],
): Promise<{ fresh: Checked[]; unchanged: number }> {
  const found = await agreementsByRef(
    tx,
    checked.map(({ input }) => input.ref!),
  );
  const byRef = new Map(found.map((stored) => [stored.ref, stored]));
  const fresh = checked.filter((candidate) => {
    const stored = byRef.get(candidate.input.ref!);
    const field = stored && differenceOf(candidate, stored);
    const unchangeable = `subscription ${stored?.id}, which has this ref. An import never changes a subscription`;
    if (field === 'lines') sheet.rejectField(candidate.group, 'ref', `has other lines than ${unchangeable}`);
    else if (field) sheet.rejectField(candidate.group, field, `differs from ${unchangeable}`);
    return !stored;
  });
  return { fresh, unchanged: found.length };
}
