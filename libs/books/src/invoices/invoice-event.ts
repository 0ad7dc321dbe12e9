import type { NewEvent } from 'tickwork/metadata';
import type { Invoice } from './invoice.js';

export function invoiceEvent(verb: string, invoice: Invoice, more: object = {}): NewEvent {
  const { id, subscriptionId, customer, number, periodStart, periodEnd, dueOn, total, balance, currency } = invoice;
  return {
    type: `invoice.${verb}`,
    data: {
      invoiceId: id,
      subscriptionId,
      customerRef: customer.ref,
      number,
      periodStart,
      periodEnd,
      dueOn,
      total,
      balance,
      currency,
      ...more,
    },
  };
}
