import type { Customer, Line, ReminderPlan } from '../subscriptions/subscription.js';
import type { BillingTiming } from './periods.js';

/** What is owed for each day. Dates are local, and lists are in order of time. */
export interface Plan {
  terms: { from: string; lines: Line[] }[];
  pauses: { from: string; until?: string }[];
  /** The first day that is not served. */
  endsOn?: string;
}

/** How far billing has got. */
export interface Progress {
  billedThrough: string;
  /** The start of the last period billed, while changes can still correct it. */
  billedFrom: string | null;
  /** The plan on which that period was billed, if it has changed since, and the first day that differs. */
  correction: { plan: Plan; from: string } | null;
  /** It has ended, and all of it is billed. */
  closed: boolean;
}

/** A subscription as it is stored. */
export interface Agreement extends Progress {
  id: string;
  ref: string | null;
  customer: Customer;
  currency: string;
  start: string;
  trialDays: number;
  /** Starts when the trial ends. */
  timing: BillingTiming;
  billing: 'advance' | 'arrears';
  autoIssue: boolean;
  paymentTermsDays: number;
  reminders: ReminderPlan | null;
  plan: Plan;
  scheduleId: string;
  createdAt: Date;
}
