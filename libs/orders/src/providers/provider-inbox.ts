import { Injectable } from '@nestjs/common';
import type { ProviderNotification } from './payment-provider.js';

@Injectable()
export class ProviderInbox {
  /**
   * Stores a verified notification and applies it, in transactions of its own: call it with none open. It may be
   * repeated, late, out of order or about a session that is not stored. Once this returns, answer the provider with 2xx.
   */
  receive(workspaceId: string, provider: string, notification: ProviderNotification): Promise<void> {
    return Promise.reject(new Error(`Not stored: ${workspaceId} ${provider} ${notification.id}`));
  }
}
