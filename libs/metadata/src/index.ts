export type { Endpoint, NewEndpoint } from './endpoints/endpoint.js';
export { Endpoints } from './endpoints/endpoints.js';
export { EmitEventHandler } from './ledger/emit-event.handler.js';
export type { EventPage, EventQuery, LedgerEvent, NewEvent } from './ledger/event.js';
export { Ledger } from './ledger/ledger.js';
export { MetadataRestModule } from './metadata-rest.module.js';
export { MetadataModule, type MetadataOptions } from './metadata.module.js';
export { newSigningSecret, signingKey, signWebhook } from './webhooks/sending/signature.js';
