import type { Workload } from '../workload.ts';
import { ledgerSizes } from './metadata-ledger.ts';
import { retention } from './metadata-retention.ts';
import { webhookDelivery } from './metadata-webhooks.ts';

export const metadata: Record<string, Workload> = {
  'ledger-retention': retention('mingled'),
  'ledger-retention-grouped': retention('grouped'),
  ledger: ledgerSizes,
  'webhook-delivery': webhookDelivery,
};
