import { Module } from '@nestjs/common';
import { EndpointsController } from './endpoints/endpoints.controller.js';
import { EventsController } from './ledger/events.controller.js';
import { RetentionController } from './retention/retention.controller.js';
import { OutboxController } from './webhooks/outbox/outbox.controller.js';

/** The routes of events and endpoints. Needs `MetadataModule` and `TenancyRestModule`. */
@Module({ controllers: [EventsController, RetentionController, EndpointsController, OutboxController] })
export class MetadataRestModule {}
