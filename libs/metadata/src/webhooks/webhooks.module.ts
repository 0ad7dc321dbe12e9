import { Module, type DynamicModule } from '@nestjs/common';
import { refuseUnknown } from '#foundation';
import { Endpoints } from '../endpoints/endpoints.js';
import { MetadataSecretsSweep, ResealSigningSecrets } from '../endpoints/secrets-sweep.js';
import { SigningSecrets } from '../endpoints/signing-secrets.js';
import { DeliverWebhooks } from './delivery/deliver.handler.js';
import { OutboxDispatcher } from './delivery/dispatcher.js';
import { Recorder } from './delivery/recorder.js';
import { WebhookNotices } from './delivery/webhook-notices.js';
import { Outbox } from './outbox/outbox.js';
import { ReplayEvents } from './replay/replay.handler.js';
import { Replays } from './replay/replays.js';
import { AddressGuard } from './sending/address-guard.js';
import { SystemNetwork, WebhookNetwork } from './sending/network.js';
import { Sender } from './sending/sender.js';

export interface WebhookOptions {
  /** Ranges such as `10.1.0.0/16` that endpoints may be in although they are not public. Default none. */
  allowedRanges?: string[];
  /** Takes the place of the system's resolver and sockets. The guard still applies. */
  network?: WebhookNetwork;
}

@Module({
  providers: [
    ...[Endpoints, SigningSecrets, ResealSigningSecrets, MetadataSecretsSweep],
    ...[OutboxDispatcher, DeliverWebhooks, Sender, Recorder, WebhookNotices],
    ...[Outbox, Replays, ReplayEvents],
  ],
  exports: [Endpoints, Outbox, Replays],
})
export class WebhooksModule {
  static forRoot(options: WebhookOptions = {}): DynamicModule {
    refuseUnknown(options, ['allowedRanges', 'network'], 'webhooks');
    return {
      module: WebhooksModule,
      global: true,
      providers: [
        { provide: AddressGuard, useValue: new AddressGuard(options.allowedRanges) },
        { provide: WebhookNetwork, useValue: options.network ?? new SystemNetwork() },
      ],
    };
  }
}
