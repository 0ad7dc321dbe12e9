import type { Provider } from '@nestjs/common';
import { ReportHeldEvents } from './held-events.js';
import { RemoveOldEvents } from './remove-old-events.js';
import { Retention } from './retention.js';
import { HeldEventsSweep, LedgerSweep } from './sweeps.js';
import { DefaultWindow } from './window.js';

export function retentionProviders(defaultDays: number): Provider[] {
  return [
    { provide: DefaultWindow, useValue: new DefaultWindow(defaultDays) },
    ...[Retention, RemoveOldEvents, ReportHeldEvents, LedgerSweep, HeldEventsSweep],
  ];
}
