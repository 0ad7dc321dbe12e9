import { Sweep, type Timing } from 'tickwork/scheduling';
import { ReportHeldEvents } from './held-events.js';
import { RemoveOldEvents } from './remove-old-events.js';

export const NIGHTLY: Timing = { kind: 'cron', expression: '20 5 * * *', timeZone: 'UTC' };

@Sweep('metadata.ledger', { timing: NIGHTLY, passes: [RemoveOldEvents, ReportHeldEvents], slot: 'metadata.ledger' })
export class LedgerSweep {}

/** Ends the notice of held events within minutes, not at the next night's sweep. */
@Sweep('metadata.held-events', { timing: { kind: 'cron', expression: '*/5 * * * *' }, passes: [ReportHeldEvents] })
export class HeldEventsSweep {}
