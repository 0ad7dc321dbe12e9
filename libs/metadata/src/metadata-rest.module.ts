import { Module } from '@nestjs/common';
import { EndpointsController } from './endpoints/endpoints.controller.js';
import { EventsController } from './ledger/events.controller.js';
import { objectControllers } from './objects/objects.js';
import { RetentionController } from './retention/retention.controller.js';
import { OutboxController } from './webhooks/outbox/outbox.controller.js';

/** The routes of events, endpoints and custom objects. Needs `MetadataModule` and `TenancyRestModule`. */
@Module({
  controllers: [EventsController, RetentionController, EndpointsController, OutboxController, ...objectControllers],
})
export class MetadataRestModule {}
