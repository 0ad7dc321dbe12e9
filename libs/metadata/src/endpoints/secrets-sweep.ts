import { Injectable } from '@nestjs/common';
import { Sweep } from 'tickwork/scheduling';
import { ResealPass } from 'tickwork/tenancy';
import { SIGNING_SECRETS } from './signing-secrets.js';

@Injectable()
export class ResealSigningSecrets extends ResealPass {
  readonly name = 'reseal-signing-secrets';
  protected readonly sealed = SIGNING_SECRETS;
}

@Sweep('metadata.secrets', { timing: { kind: 'cron', expression: '10 4 * * *' }, passes: [ResealSigningSecrets] })
export class MetadataSecretsSweep {}
