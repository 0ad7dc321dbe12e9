import { applyDecorators } from '@nestjs/common';
import { ApiProperty } from '@nestjs/swagger';
import type { Owner } from 'tickwork/scheduling';
import { IsText, MayBeLeftOut, Satisfies } from '#foundation';
import { isTypePattern } from '../ledger/event-types.js';

function isWebAddress(value: unknown): boolean {
  if (typeof value !== 'string' || value.length > 2000 || !URL.canParse(value)) return false;
  const { protocol, username, password } = new URL(value);
  return ['http:', 'https:'].includes(protocol) && !username && !password;
}

const IsWebAddress = (): PropertyDecorator =>
  applyDecorators(
    ApiProperty({ example: 'https://example.com/hooks', maxLength: 2000 }),
    Satisfies(isWebAddress, 'must be an http or https URL of at most 2000 characters, without a user name or password'),
  );

const AreTypePatterns = (): PropertyDecorator =>
  applyDecorators(
    ApiProperty({ type: [String], example: ['checkout.*', 'invoice.prepared'], minItems: 1, maxItems: 100 }),
    Satisfies(
      (list) => Array.isArray(list) && list.length >= 1 && list.length <= 100 && list.every(isTypePattern),
      'must be a list of 1 to 100 event types, prefixes such as checkout.*, or *',
    ),
  );

export const asOwner = (id: string): Owner => ({ type: 'endpoint', id });

export class NewEndpoint {
  @IsWebAddress()
  url!: string;

  @AreTypePatterns()
  eventTypes!: string[];
}

export class EndpointChange {
  @MayBeLeftOut()
  @IsWebAddress()
  url?: string;

  @MayBeLeftOut()
  @AreTypePatterns()
  eventTypes?: string[];
}

export class SecretRotation {
  @MayBeLeftOut('How long the earlier secrets go on signing: an ISO 8601 duration of up to 30 days. Default PT24H.')
  @IsText()
  overlap?: string;
}

export class Endpoint extends NewEndpoint {
  @ApiProperty({ format: 'uuid' })
  id!: string;

  @ApiProperty({ enum: ['enabled', 'disabled'] })
  state!: 'enabled' | 'disabled';

  @ApiProperty({ type: String, nullable: true })
  disabledReason!: string | null;

  @ApiProperty({ type: Date, nullable: true, description: 'Since when every attempt has failed.' })
  failingSince!: Date | null;

  @ApiProperty({ description: 'Whether a replay is still being queued.' })
  replaying!: boolean;

  @ApiProperty()
  createdAt!: Date;
}

export class EndpointWithSecret extends Endpoint {
  @ApiProperty({ description: 'Verifies its signatures. It is shown only this once.' })
  secret!: string;
}
