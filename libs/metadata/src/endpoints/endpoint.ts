import { ApiProperty } from '@nestjs/swagger';
import { Satisfies } from '#foundation';
import { isTypePattern } from '../ledger/event-types.js';

function isWebAddress(value: unknown): boolean {
  if (typeof value !== 'string' || value.length > 2000 || !URL.canParse(value)) return false;
  const { protocol, username, password } = new URL(value);
  return ['http:', 'https:'].includes(protocol) && !username && !password;
}

export class NewEndpoint {
  @ApiProperty({ example: 'https://example.com/hooks', maxLength: 2000 })
  @Satisfies(isWebAddress, 'must be an http or https URL of at most 2000 characters, without a user name or password')
  url!: string;

  @ApiProperty({ type: [String], example: ['checkout.*', 'invoice.prepared'], minItems: 1, maxItems: 100 })
  @Satisfies(
    (list) => Array.isArray(list) && list.length >= 1 && list.length <= 100 && list.every(isTypePattern),
    'must be a list of 1 to 100 event types, prefixes such as checkout.*, or *',
  )
  eventTypes!: string[];
}

export class Endpoint extends NewEndpoint {
  @ApiProperty({ format: 'uuid' })
  id!: string;

  @ApiProperty()
  createdAt!: Date;
}
