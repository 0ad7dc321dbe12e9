import { Injectable, SetMetadata } from '@nestjs/common';
import {
  DAY,
  InvalidInput,
  MINUTE,
  refuseUnknown,
  SECOND,
  toMilliseconds,
  type Duration,
  type Shape,
} from '#foundation';
import { oneOf, stableName, wholeNumber } from '../checks.js';
import { checkTiming, type Timing } from '../timings/index.js';
import type { Handler, HandlerClass } from './handler.js';
import { checkPolicies, DEFAULT_POLICIES, POLICY_NAMES, type Policies, type PolicyOptions } from './policies.js';

export const HANDLER_METADATA = 'tickwork:handler';

export interface HandlerOptions<Payload = unknown> extends PolicyOptions {
  /** A class-validator class. Payloads are checked against it on save and on run. */
  payload?: Shape<Payload>;
  /** Default 10 seconds, or 5 minutes for a stepped handler. */
  timeout?: Duration;
  /** The most runs going at once, across all workers. */
  concurrency?: number;
  /** A named lock: runs and sweeps that share one never overlap. */
  slot?: string;
  /** At most `max` attempts start in any span of `per`, across the handlers and workers that share the name. */
  rateLimit?: { name: string; max: number; per: Duration };
  /** Hold the handler when it fails in this many workspaces with no success between. Default 10. */
  breaker?: number | false;
  /** Schedules stored under these names are this handler's too. */
  formerNames?: string[];
  /** Lets a workspace's key create and change this handler's schedules. */
  openToRest?: boolean;
  /** The handler's own schedule: one for the system (the default), or one for each workspace. */
  schedule?: { timing: Timing; per?: 'system' | 'workspace'; payload?: Payload; jitter?: Duration };
}

export interface DeclaredSchedule {
  scope: 'system' | 'workspace' | 'sweep';
  timing: Timing;
  payload?: unknown;
  jitter?: Duration;
}

/** A handler with its options checked. Durations are in milliseconds. */
export interface HandlerDefinition {
  name: string;
  /** Its name, then its former names. */
  names: string[];
  instance: Handler<unknown>;
  payload?: Shape<object>;
  policies: Policies;
  timeout: number;
  limit?: { key: string; max: number };
  rateLimit?: { name: string; max: number; per: number };
  breaker: number | false;
  openToRest: boolean;
  schedule?: DeclaredSchedule;
}

/** Registers a provider as the handler of the runs stored under `name`. */
export function RunHandler<Payload = never>(
  name: string,
  options: HandlerOptions<Payload> = {},
): (target: HandlerClass<Handler<Payload>>) => void {
  return (target) => {
    Injectable()(target);
    SetMetadata(HANDLER_METADATA, { name, options })(target);
  };
}

const OPTION_NAMES = 'payload timeout concurrency slot rateLimit breaker formerNames openToRest schedule'.split(' ');

export function defineHandler(name: string, options: HandlerOptions, instance: object): HandlerDefinition {
  refuseUnknown(options, [...OPTION_NAMES, ...POLICY_NAMES], '');
  if (['handle', 'handleBatch', 'perform'].filter((method) => method in instance).length !== 1) {
    throw new InvalidInput('class', 'must have exactly one of the methods handle, handleBatch and perform');
  }
  if (!Array.isArray(options.formerNames ?? [])) throw new InvalidInput('formerNames', 'must be an array');
  if (options.payload !== undefined && typeof options.payload !== 'function') {
    throw new InvalidInput('payload', 'must be a class with class-validator decorators');
  }
  return {
    name,
    names: [
      stableName(name, 'name'),
      ...(options.formerNames ?? []).map((former) => stableName(former, 'formerNames')),
    ],
    instance: instance as Handler<unknown>,
    payload: options.payload as Shape<object> | undefined,
    policies: { ...DEFAULT_POLICIES, ...checkPolicies(options) },
    timeout: toMilliseconds(
      options.timeout ?? ('perform' in instance ? 5 * MINUTE : 10 * SECOND),
      'timeout',
      1,
      7 * DAY,
    ),
    limit: checkLimit(name, options),
    rateLimit: options.rateLimit && checkRateLimit(options.rateLimit),
    breaker: options.breaker === false ? false : wholeNumber(options.breaker ?? 10, 'breaker', 2, 100_000),
    openToRest: options.openToRest === true,
    schedule: options.schedule && checkDeclaredSchedule(options.schedule),
  };
}

function checkLimit(name: string, { slot, concurrency }: HandlerOptions): HandlerDefinition['limit'] {
  if (slot !== undefined && concurrency !== undefined) {
    throw new InvalidInput('concurrency', 'cannot be combined with a slot, which allows one run at a time');
  }
  if (slot !== undefined) return { key: `slot:${stableName(slot, 'slot')}`, max: 1 };
  return concurrency === undefined
    ? undefined
    : { key: name, max: wholeNumber(concurrency, 'concurrency', 1, 100_000) };
}

function checkRateLimit(limit: NonNullable<HandlerOptions['rateLimit']>): HandlerDefinition['rateLimit'] {
  refuseUnknown(limit, ['name', 'max', 'per'], 'rateLimit');
  return {
    name: stableName(limit.name, 'rateLimit.name'),
    max: wholeNumber(limit.max, 'rateLimit.max', 1, 1e9),
    per: toMilliseconds(limit.per, 'rateLimit.per', 1, 31 * DAY),
  };
}

function checkDeclaredSchedule(schedule: NonNullable<HandlerOptions['schedule']>): DeclaredSchedule {
  refuseUnknown(schedule, ['timing', 'per', 'payload', 'jitter'], 'schedule');
  return {
    scope: oneOf(schedule.per ?? 'system', 'schedule.per', ['system', 'workspace']),
    timing: checkTiming(schedule.timing, 'schedule.timing'),
    payload: schedule.payload,
    jitter: schedule.jitter,
  };
}

export function isSweep(handler: HandlerDefinition): boolean {
  return handler.schedule?.scope === 'sweep';
}
