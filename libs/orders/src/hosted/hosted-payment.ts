import { applyDecorators } from '@nestjs/common';
import { ApiProperty } from '@nestjs/swagger';
import { IsText, MayBeLeftOut, Satisfies } from '#foundation';

const MAX_URL_LENGTH = 2000;

function IsWebAddress(): PropertyDecorator {
  return applyDecorators(
    ApiProperty({ type: String, format: 'uri', maxLength: MAX_URL_LENGTH }),
    Satisfies(
      (value) =>
        typeof value === 'string' &&
        value.length <= MAX_URL_LENGTH &&
        /^https?:\/\/\S+$/i.test(value) &&
        URL.canParse(value),
      `must be an http or https URL of up to ${MAX_URL_LENGTH} characters`,
    ),
  );
}

export class NewHostedPayment {
  @IsText()
  provider!: string;

  @IsWebAddress()
  successUrl!: string;

  @MayBeLeftOut('Where the customer goes if they turn back.')
  @IsWebAddress()
  cancelUrl?: string;
}
