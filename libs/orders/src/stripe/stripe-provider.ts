import { Optional } from '@nestjs/common';
import { UnreadableSecret } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import {
  ProviderDown,
  ProvidesPayments,
  type PaymentProvider,
  type ProviderAccount,
} from '../providers/payment-provider.js';
import { StripeAccount } from './api/stripe-account.js';
import { StripeClient } from './api/stripe-client.js';
import { StripeSettings } from './settings/stripe-settings.js';
import { selectSettings, type StoredSettings } from './settings/stripe-settings.sql.js';
import { StripeOptions } from './stripe-options.js';

export const STRIPE = 'stripe';

@ProvidesPayments(STRIPE)
export class StripeProvider implements PaymentProvider {
  constructor(
    private readonly settings: StripeSettings,
    @Optional() private readonly options?: StripeOptions,
  ) {}

  async account(tx: EntityManager): Promise<ProviderAccount | undefined> {
    const stored = await selectSettings(tx);
    return stored && this.accountOf(stored);
  }

  accountOf(stored: StoredSettings): StripeAccount {
    return new StripeAccount(new StripeClient(() => this.secretKey(stored), this.options?.apiUrl), stored.workspaceId);
  }

  /** A key that cannot be decrypted is no fault of any one payment, so the work waits as in an outage. */
  private secretKey(stored: StoredSettings): string {
    try {
      return this.settings.credentials(stored).secretKey;
    } catch (error) {
      throw error instanceof UnreadableSecret ? new ProviderDown(error.message) : error;
    }
  }
}
