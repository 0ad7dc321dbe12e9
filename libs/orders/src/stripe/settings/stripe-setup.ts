import { applyDecorators } from '@nestjs/common';
import { ApiProperty } from '@nestjs/swagger';
import { Transform } from 'class-transformer';
import { Satisfies } from '#foundation';

/** Blanks around a pasted secret are dropped. */
function IsSecret(pattern: RegExp, description: string): PropertyDecorator {
  return applyDecorators(
    ApiProperty({ type: String, format: 'password', writeOnly: true, description: `It is ${description}.` }),
    Transform(({ value }: { value: unknown }) => (typeof value === 'string' ? value.trim() : value)),
    Satisfies((value) => typeof value === 'string' && pattern.test(value), `must be ${description}`),
  );
}

export class StripeCredentials {
  @IsSecret(
    /^[sr]k_(test|live)_\w{8,500}$/,
    'a secret or restricted key, which starts with sk_test_, sk_live_, rk_test_ or rk_live_',
  )
  secretKey!: string;

  @IsSecret(/^whsec_[\w+/=]{8,500}$/, `the webhook endpoint's signing secret, which starts with whsec_`)
  webhookSecret!: string;
}

export class StripeSetup {
  @ApiProperty({ enum: ['test', 'live'] })
  mode!: 'test' | 'live';

  @ApiProperty({ description: 'Where on this service Stripe must send its events.' })
  webhookPath!: string;

  @ApiProperty()
  updatedAt!: Date;
}
