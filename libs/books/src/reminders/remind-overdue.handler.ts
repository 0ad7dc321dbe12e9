import { Ledger } from 'tickwork/metadata';
import { localDate, RunHandler, type RunBatch, type ScheduleInput } from 'tickwork/scheduling';
import { Clock, DAY, IsText } from '#foundation';
import type { Agreement } from '../billing/agreement.js';
import { addDays, dateOf } from '../billing/periods.js';
import { invoiceEvent } from '../invoices/invoice-event.js';
import type { Invoice } from '../invoices/invoice.js';
import { lockInvoices } from '../invoices/invoices.sql.js';

class Reminder {
  @IsText()
  timeZone!: string;
}

/** The invoice's schedule of reminders, if it needs one. They go at its subscription's time of day. */
export function reminderSchedules(
  { id, dueOn, balance }: Invoice,
  { reminders, timing }: Agreement,
): (ScheduleInput<Reminder> & { payload: Reminder })[] {
  if (!reminders || !dueOn || balance <= 0) return [];
  const { timeZone } = timing;
  const start = timing.start.replace(dateOf(timing), addDays(dueOn, reminders.afterDays));
  return [
    {
      owner: { type: 'invoice', id },
      timing: { kind: 'every', interval: `P${reminders.everyDays}D`, start, timeZone },
      payload: { timeZone },
      from: new Date(dueOn),
      limit: reminders.times,
    },
  ];
}

/** Locks each invoice, so that no reminder commits after the payment does. */
@RunHandler('books.remind-overdue', { payload: Reminder, catchUp: 'latest' })
export class RemindOverdueHandler {
  constructor(
    private readonly ledger: Ledger,
    private readonly clock: Clock,
  ) {}

  async handleBatch({ tx, runs }: RunBatch<Reminder>): Promise<void> {
    const zones = new Map(runs.map(({ owner, payload }) => [owner.id, payload.timeZone]));
    const invoices = await lockInvoices(tx, [...zones.keys()]);
    const events = invoices.flatMap((invoice) => {
      const today = localDate(this.clock.now(), zones.get(invoice.id) as string);
      const daysOverdue = (Date.parse(today) - Date.parse(invoice.dueOn ?? today)) / DAY;
      return invoice.balance > 0 && daysOverdue > 0 ? [invoiceEvent('overdue', invoice, { daysOverdue })] : [];
    });
    await this.ledger.append(tx, events);
  }
}
