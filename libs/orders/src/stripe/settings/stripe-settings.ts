import { Injectable } from '@nestjs/common';
import { Secrets } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import { Clock, Refusal, validate } from '#foundation';
import {
  CREDENTIALS,
  deleteSettings,
  selectSettings,
  upsertSettings,
  type StoredSettings,
} from './stripe-settings.sql.js';
import { StripeCredentials, type StripeSetup } from './stripe-setup.js';

export const WEBHOOKS_PATH = '/v1/stripe/webhooks';

export const notSetUp = (): Refusal => new Refusal(404, 'Stripe is not set up for this workspace');

@Injectable()
export class StripeSettings {
  constructor(
    private readonly secrets: Secrets,
    private readonly clock: Clock,
  ) {}

  async put(tx: EntityManager, workspaceId: string, input: StripeCredentials): Promise<StripeSetup> {
    const credentials = validate(StripeCredentials, input);
    const stored: StoredSettings = {
      workspaceId,
      mode: /^.k_live_/.test(credentials.secretKey) ? 'live' : 'test',
      credentials: this.secrets.seal({ workspaceId, purpose: CREDENTIALS.purpose }, JSON.stringify(credentials)),
      updatedAt: this.clock.now(),
    };
    await upsertSettings(tx, stored);
    return toSetup(stored);
  }

  async get(tx: EntityManager): Promise<StripeSetup> {
    const stored = await selectSettings(tx);
    if (!stored) throw notSetUp();
    return toSetup(stored);
  }

  remove(tx: EntityManager): Promise<void> {
    return deleteSettings(tx);
  }

  credentials({ workspaceId, credentials }: StoredSettings): StripeCredentials {
    const text = this.secrets.open({ workspaceId, purpose: CREDENTIALS.purpose }, credentials);
    return JSON.parse(text) as StripeCredentials;
  }
}

function toSetup({ workspaceId, mode, updatedAt }: StoredSettings): StripeSetup {
  return { mode, webhookPath: `${WEBHOOKS_PATH}/${workspaceId}`, updatedAt };
}
