import type { NoticeOptions } from 'tickwork/scheduling';
import { isUrlOf, type Environment } from './environment.js';

const SMTP_URL = 'TICKWORK_NOTICE_SMTP_URL';
const FROM = 'TICKWORK_NOTICE_EMAIL_FROM';
const TO = 'TICKWORK_NOTICE_EMAIL_TO';

const isAddress = (text: string): boolean => /^.+@.+$/.test(text);

export function readNoticeSettings(env: Environment): NoticeOptions {
  const webUrl = (name: string): string | undefined =>
    env.optional(name, isUrlOf('http', 'https'), 'an http:// or https:// URL');
  const wantsEmail = [SMTP_URL, FROM, TO].some((name) => env.optional(name));
  return {
    webhookUrl: webUrl('TICKWORK_NOTICE_WEBHOOK_URL'),
    slackUrl: webUrl('TICKWORK_NOTICE_SLACK_URL'),
    email: wantsEmail
      ? {
          smtpUrl: env.required(SMTP_URL, isUrlOf('smtp', 'smtps'), 'an smtp:// or smtps:// URL to send email'),
          from: env.required(FROM, isAddress, 'an email address to send email'),
          to: env.required(TO, isAddress, 'email addresses, with commas between them, to send email'),
        }
      : undefined,
  };
}
