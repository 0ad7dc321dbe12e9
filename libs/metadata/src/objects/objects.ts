import { RecordsController } from './records/records.controller.js';
import { Records } from './records/records.js';
import { FireTriggerHandler } from './triggers/fire-trigger.handler.js';
import { RecordSchedules } from './triggers/record-schedules.js';
import { RolloutHandler } from './triggers/rollout.handler.js';
import { ObjectTypesController } from './types/object-types.controller.js';
import { ObjectTypes } from './types/object-types.js';

export const objectServices = [ObjectTypes, Records];
export const objectProviders = [...objectServices, RecordSchedules, FireTriggerHandler, RolloutHandler];
export const objectControllers = [ObjectTypesController, RecordsController];
