import { Module, type DynamicModule } from '@nestjs/common';

export abstract class StripeOptions {
  /** The origin of a server that stands in for Stripe's API. Every workspace's secret key is sent there. */
  abstract readonly apiUrl: string;
}

/** For tests. Without it, calls go to Stripe. */
@Module({})
export class StripeOptionsModule {
  static forRoot(options: StripeOptions): DynamicModule {
    const providers = [{ provide: StripeOptions, useValue: options }];
    return { module: StripeOptionsModule, global: true, providers, exports: [StripeOptions] };
  }
}
