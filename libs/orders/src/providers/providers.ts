import { Injectable, type OnModuleInit } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import type { EntityManager } from 'typeorm';
import { SECOND } from '#foundation';
import { MANUAL } from '../payments/payment.js';
import { PROVIDER_METADATA, ProviderDown, type PaymentProvider, type ProviderAccount } from './payment-provider.js';

const DEADLINE = 10 * SECOND;

/** The payment providers that the application's modules have registered. */
@Injectable()
export class Providers implements OnModuleInit {
  private readonly byName = new Map<string, PaymentProvider>();

  constructor(private readonly discovery: DiscoveryService) {}

  onModuleInit(): void {
    for (const { instance } of this.discovery.getProviders() as { instance?: PaymentProvider }[]) {
      const name =
        instance?.constructor && (Reflect.getMetadata(PROVIDER_METADATA, instance.constructor) as string | undefined);
      if (!name || this.byName.get(name) === instance) continue;
      if (name === MANUAL || this.byName.has(name)) throw new Error(`Two payment providers are named ${name}`);
      this.byName.set(name, instance);
    }
  }

  names(): string[] {
    return [...this.byName.keys()];
  }

  async account(tx: EntityManager, name: string): Promise<ProviderAccount | undefined> {
    return this.byName.get(name)?.account(tx);
  }

  /** For a payment that has started, an account that is gone is an outage. The function throws it when it is needed. */
  async accountOrFailure(tx: EntityManager, name: string): Promise<() => ProviderAccount> {
    const account = await this.account(tx, name).catch((error: unknown) => {
      if (error instanceof ProviderDown) return error;
      throw error;
    });
    return () => {
      if (account && !(account instanceof ProviderDown)) return account;
      throw account ?? new ProviderDown(`${name} is not set up for this workspace`);
    };
  }
}

/** Ends on time even if the call ignores its signal, since a pass that hangs would count against the record. */
export async function withinDeadline<Value>(
  call: (signal: AbortSignal) => Promise<Value>,
  outer?: AbortSignal,
): Promise<Value> {
  const deadline = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => {
      reject(new ProviderDown(`no answer within ${DEADLINE / SECOND} seconds`));
      deadline.abort();
    }, DEADLINE);
  });
  try {
    return await Promise.race([call(outer ? AbortSignal.any([outer, deadline.signal]) : deadline.signal), late]);
  } finally {
    clearTimeout(timer);
  }
}
