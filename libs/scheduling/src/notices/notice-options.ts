import addressparser from 'nodemailer/lib/addressparser';
import { DAY, InvalidInput, MINUTE, refuseUnknown, SECOND, toMilliseconds, type Duration } from '#foundation';
import { shortText } from '../checks.js';

/** Where notices go, besides the log, and when work counts as overdue. */
export interface NoticeOptions {
  /** Gets each notice as JSON. A user and password in the URL are sent as Basic authentication. */
  webhookUrl?: string;
  /** A Slack incoming webhook, or anything that takes its format. */
  slackUrl?: string;
  /** `to` may list several addresses, with commas between them. */
  email?: { smtpUrl: string; from: string; to: string };
  /** How long one attempt to deliver may take. Default 10 seconds. */
  timeout?: Duration;
  /** Default 5 minutes. */
  overdueAfter?: Duration;
}

export interface EmailSettings {
  smtpUrl: URL;
  from: string;
  to: string;
}

/** The notice options, checked and with their defaults. No refusal repeats a URL, which may hold a secret. */
export class NoticeSettings {
  readonly webhookUrl?: URL;
  readonly slackUrl?: URL;
  readonly email?: EmailSettings;
  readonly timeout: number;
  readonly overdueAfter: number;

  constructor(options: NoticeOptions) {
    const path = 'options.notices';
    refuseUnknown(options, ['webhookUrl', 'slackUrl', 'email', 'timeout', 'overdueAfter'], path);
    const { webhookUrl, slackUrl, email } = options;
    if (webhookUrl !== undefined) this.webhookUrl = checkUrl(webhookUrl, `${path}.webhookUrl`, 'http');
    if (slackUrl !== undefined) this.slackUrl = checkUrl(slackUrl, `${path}.slackUrl`, 'http');
    if (email !== undefined) {
      refuseUnknown(email, ['smtpUrl', 'from', 'to'], `${path}.email`);
      this.email = {
        smtpUrl: checkUrl(email.smtpUrl, `${path}.email.smtpUrl`, 'smtp'),
        from: checkAddresses(email.from, `${path}.email.from`),
        to: checkAddresses(email.to, `${path}.email.to`),
      };
    }
    this.timeout = toMilliseconds(options.timeout ?? 10 * SECOND, `${path}.timeout`, 100, MINUTE);
    this.overdueAfter = toMilliseconds(options.overdueAfter ?? 5 * MINUTE, `${path}.overdueAfter`, MINUTE, DAY);
  }
}

function checkUrl(text: string, field: string, scheme: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.hostname && [`${scheme}:`, `${scheme}s:`].includes(url.protocol)) return url;
  throw new InvalidInput(field, `must be a URL that starts with ${scheme}:// or ${scheme}s://`);
}

function checkAddresses(text: string, field: string): string {
  const found = addressparser(shortText(text, field, 2000), { flatten: true });
  if (found.length > 0 && found.every(({ address }) => /^[^\s@]+@[^\s@]+$/.test(address))) return text;
  throw new InvalidInput(field, 'must be an email address, such as ops@example.com');
}
