import { IsString } from 'class-validator';
import { RunHandler, type Run } from 'tickwork/scheduling';

export class Reminder {
  @IsString() contractId!: string;
}

@RunHandler('contracts.remind', { payload: Reminder })
export class RemindHandler {
  async handle({ tx, payload, dueAt }: Run<Reminder>): Promise<void> {
    await tx.query('INSERT INTO reminders (contract_id, due_at) VALUES ($1, $2)', [payload.contractId, dueAt]);
  }
}

import { Injectable, Module } from '@nestjs/common';
import { Doors, Schedules } from 'tickwork/scheduling';

@Injectable()
export class Contracts {
  constructor(
    private readonly doors: Doors,
    private readonly schedules: Schedules,
  ) {}

  sign(workspaceId: string, contractId: string): Promise<void> {
    return this.doors.workspace(workspaceId, async (tx) => {
      await tx.query('INSERT INTO contracts (id) VALUES ($1)', [contractId]);
      await this.schedules.put(tx, RemindHandler, {
        owner: { type: 'contract', id: contractId },
        timing: { kind: 'cron', expression: '0 9 1 * *', timeZone: 'Europe/Berlin' },
        payload: { contractId },
      });
    });
  }
}

@Module({ providers: [Contracts, RemindHandler] })
export class ContractsModule {}
