import { timingSafeEqual } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { RequestHandler } from 'express';
import { Refusal } from '#foundation';
import { sendProblem } from '../rest/problems.js';
import { RestOptions } from '../rest/rest-options.js';
import { basicPassword, bearerToken, sha256 } from './credentials.js';

@Injectable()
export class AdminKey {
  private readonly hash: Buffer;

  constructor(options: RestOptions) {
    this.hash = sha256(options.adminKey);
  }

  matches(candidate: string): boolean {
    return candidate !== '' && timingSafeEqual(sha256(candidate), this.hash);
  }

  /** Guards read-only pages that are mounted outside Nest. A browser gives the key as the Basic password. */
  readonly guardPages: RequestHandler = (request, response, next) => {
    if (this.matches(bearerToken(request) || basicPassword(request))) return next();
    response.setHeader('WWW-Authenticate', 'Basic realm="Tickwork", charset="UTF-8"');
    sendProblem(response, new Refusal(401, 'This page needs the admin key, as a Bearer token or as the password'));
  };
}
