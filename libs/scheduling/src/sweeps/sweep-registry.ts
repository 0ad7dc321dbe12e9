import { Injectable, type OnModuleInit } from '@nestjs/common';
import { DiscoveryService, ModuleRef } from '@nestjs/core';
import { describeError, MINUTE, NotFound } from '#foundation';
import type { FencedRun } from '../execution/stepped-attempt.js';
import { HandlerRegistry } from '../handlers/handler-registry.js';
import type { SteppedRun } from '../handlers/handler.js';
import { DEFAULT_POLICIES } from '../handlers/policies.js';
import type { HandlerDefinition } from '../handlers/run-handler.js';
import { defineSweep, type SweepDefinition } from './definition.js';
import type { AnyPass, PassClass } from './pass.js';
import { SweepRunner } from './sweep-runner.js';
import { SWEEP_METADATA, type SweepOptions } from './sweep.js';

/** The sweeps of this process. Each rides on the run engine as a stepped handler with a schedule of its own. */
@Injectable()
export class SweepRegistry implements OnModuleInit {
  private readonly byName = new Map<string, SweepDefinition>();

  constructor(
    private readonly discovery: DiscoveryService,
    private readonly modules: ModuleRef,
    private readonly handlers: HandlerRegistry,
    private readonly runner: SweepRunner,
  ) {}

  onModuleInit(): void {
    const types = this.discovery.getProviders().map(({ instance }) => (instance as object | undefined)?.constructor);
    for (const type of new Set(types)) {
      const metadata = type && (Reflect.getMetadata(SWEEP_METADATA, type) as { name: string; options: SweepOptions });
      if (!metadata) continue;
      try {
        this.register(defineSweep(metadata.name, metadata.options, (pass) => this.instanceOf(pass)));
      } catch (cause) {
        throw new Error(`Sweep ${metadata.name} (${type.name}): ${describeError(cause)}`, { cause });
      }
    }
  }

  all(): SweepDefinition[] {
    return [...this.byName.keys()].sort().map((name) => this.get(name));
  }

  get(name: string): SweepDefinition {
    const sweep = this.byName.get(name);
    if (!sweep) throw new NotFound('sweep', String(name).slice(0, 100));
    return sweep;
  }

  handlerOf(name: string): HandlerDefinition {
    return this.handlers.find(this.get(name).handlerName)!;
  }

  private register(sweep: SweepDefinition): void {
    if (this.byName.has(sweep.name)) throw new Error('another sweep has this name');
    this.byName.set(sweep.name, sweep);
    this.handlers.register({
      name: sweep.handlerName,
      names: [sweep.handlerName],
      instance: { perform: (run: SteppedRun) => this.runner.run(sweep, run as FencedRun) },
      policies: { ...DEFAULT_POLICIES, catchUp: 'latest', overlap: 'wait', attempts: 1, pauseAfter: null },
      timeout: sweep.passes.reduce((sum, pass) => sum + pass.deadline, 5 * MINUTE),
      limit: sweep.slot === null ? undefined : { key: `slot:${sweep.slot}`, max: 1 },
      breaker: false,
      openToRest: false,
      schedule: { scope: 'sweep', timing: sweep.timing },
    });
  }

  private instanceOf(type: PassClass): AnyPass {
    try {
      return this.modules.get<AnyPass>(type, { strict: false });
    } catch (cause) {
      throw new Error(`the pass ${type?.name} must be among a module's providers, and not request-scoped`, { cause });
    }
  }
}
