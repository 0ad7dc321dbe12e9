/** Where notices go, besides the log. */
export interface NoticeOptions {
  webhookUrl?: string;
  slackUrl?: string;
  email?: { smtpUrl: string; from: string; to: string };
}
