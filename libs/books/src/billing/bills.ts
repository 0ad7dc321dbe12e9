import type { Bill, InvoiceLine } from '../invoices/invoice.js';
import type { Agreement } from './agreement.js';
import { chargesFor, corrections, totalsOf } from './charges.js';
import { MAX_PERIODS_AT_ONCE, periodFrom } from './periods.js';

/** The bills dated up to `day`, oldest first. It moves the agreement's progress past them. */
export function takeBills(agreement: Agreement, day: string, most = MAX_PERIODS_AT_ONCE): Bill[] {
  const { plan, timing, billing } = agreement;
  const { endsOn } = plan;
  const bills: Bill[] = [];
  const add = (date: string, periodStart: string, periodEnd: string, own: InvoiceLine[]): void => {
    const lines = [...own, ...takeCorrections(agreement)];
    if (lines.length > 0) bills.push({ date, periodStart, periodEnd, lines, ...totalsOf(lines) });
  };

  for (let taken = 0; !agreement.closed && bills.length < most && taken < MAX_PERIODS_AT_ONCE; taken++) {
    const { billedThrough } = agreement;
    if (endsOn && endsOn <= billedThrough) {
      if (endsOn > day) break;
      add(endsOn, billedThrough, billedThrough, []);
      agreement.closed = true;
      break;
    }
    const period = billedThrough <= day && periodFrom(timing, billedThrough);
    if (!period) break;
    const end = endsOn && endsOn < period.end ? endsOn : period.end;
    const date = billing === 'advance' ? period.start : end;
    if (date > day) break;
    add(date, period.start, end, chargesFor(plan, period));
    agreement.billedFrom = period.start;
    agreement.billedThrough = period.end;
  }
  return bills;
}

export function comingBills(agreement: Agreement, count: number): Bill[] {
  return takeBills({ ...agreement }, '9999-12-31', count);
}

function takeCorrections(agreement: Agreement): InvoiceLine[] {
  const { correction, billedFrom, billedThrough, plan } = agreement;
  if (!correction || !billedFrom) return [];
  agreement.correction = null;
  const period = { start: billedFrom, end: billedThrough };
  return corrections(chargesFor(correction.plan, period, correction.from), chargesFor(plan, period, correction.from));
}
