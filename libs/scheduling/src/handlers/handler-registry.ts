import { isDeepStrictEqual } from 'node:util';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import { describeError, InvalidInput, suggest } from '#foundation';
import { declaredDraft } from '../schedules/definition.js';
import type { HandlerClass } from './handler.js';
import {
  defineHandler,
  HANDLER_METADATA,
  isSweep,
  type HandlerDefinition,
  type HandlerOptions,
} from './run-handler.js';

interface HandlerMetadata {
  name: string;
  options: HandlerOptions;
}

/** The handlers of this process, by name and by former name. */
@Injectable()
export class HandlerRegistry implements OnModuleInit {
  private readonly byName = new Map<string, HandlerDefinition>();

  constructor(private readonly discovery: DiscoveryService) {}

  onModuleInit(): void {
    const seen = new Set<unknown>();
    for (const provider of this.discovery.getProviders()) {
      const instance = provider.instance as object | undefined;
      const metadata = instance?.constructor && metadataOf(instance.constructor);
      if (!metadata || seen.has(instance)) continue;
      seen.add(instance);
      try {
        if (!provider.isDependencyTreeStatic()) throw new Error('it must not depend on a request-scoped provider');
        const handler = defineHandler(metadata.name, metadata.options, instance);
        // Checked here, where the error can name the handler.
        if (handler.schedule) declaredDraft(handler, handler.schedule);
        this.register(handler);
      } catch (cause) {
        throw new Error(`Handler ${metadata.name} (${instance.constructor.name}): ${describeError(cause)}`, { cause });
      }
    }
  }

  register(handler: HandlerDefinition): void {
    const { rateLimit } = handler;
    const sharer = rateLimit && this.all().find((other) => other.rateLimit?.name === rateLimit.name);
    if (sharer && !isDeepStrictEqual(sharer.rateLimit, rateLimit)) {
      throw new Error(`the rate limit ${rateLimit.name} has other figures in ${sharer.name}`);
    }
    for (const name of handler.names) {
      const other = this.byName.get(name);
      if (other) throw new Error(`the name ${name} is already taken by ${other.instance.constructor.name}`);
      this.byName.set(name, handler);
    }
  }

  all(): HandlerDefinition[] {
    return [...new Set(this.byName.values())];
  }

  find(name: string): HandlerDefinition | undefined {
    return this.byName.get(name);
  }

  /** The names that a handler's schedules may be stored under, for a filter. Null matches any. */
  namesOf(handler: HandlerClass | string | undefined): string[] | null {
    if (handler === undefined) return null;
    return typeof handler === 'string' ? (this.find(handler)?.names ?? [handler]) : this.resolve(handler).names;
  }

  /** A class need not be a provider in this process: its decorator says all that a save needs. */
  resolve(handler: HandlerClass | string): HandlerDefinition {
    if (typeof handler === 'function') {
      const metadata = metadataOf(handler);
      if (!metadata) throw new InvalidInput('handler', `${handler.name} has no @RunHandler decorator`);
      return this.find(metadata.name) ?? defineHandler(metadata.name, metadata.options, handler.prototype as object);
    }
    const found = this.find(handler);
    if (found && !isSweep(found)) return found;
    const names = this.all().flatMap((known) => (isSweep(known) ? [] : known.name));
    throw new InvalidInput(
      'handler',
      `${String(handler).slice(0, 100)} is not known${suggest(String(handler), names)}`,
    );
  }
}

function metadataOf(type: object): HandlerMetadata | undefined {
  return Reflect.getMetadata(HANDLER_METADATA, type) as HandlerMetadata | undefined;
}
