import { unescape } from 'node:querystring';
import { details, headline, type Channel } from './channel.js';

const LONGEST_SLACK_TEXT = 3000;

export function webhookChannel(url: URL, timeout: number): Channel {
  return { name: 'webhook', send: (announcement) => post(url, announcement.id, announcement, timeout) };
}

export function slackChannel(url: URL, timeout: number): Channel {
  return {
    name: 'slack',
    send: (announcement) => {
      const parts = [headline(announcement), announcement.notice.message, details(announcement)];
      // Slack shows the blocks, whose plain text it never reads as markup. `text` is for its notifications.
      const body = {
        text: parts.join('\n').replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;'),
        blocks: parts.map((part) => ({
          type: 'section',
          text: { type: 'plain_text', text: [...part].slice(0, LONGEST_SLACK_TEXT).join(''), emoji: false },
        })),
        mrkdwn: false,
        parse: 'none',
        unfurl_links: false,
        unfurl_media: false,
      };
      return post(url, announcement.id, body, timeout);
    },
  };
}

async function post(url: URL, id: string, body: unknown, timeout: number): Promise<void> {
  const credentials = Buffer.from(unescape(`${url.username}:${url.password}`)).toString('base64');
  const response = await fetch(url.origin + url.pathname + url.search, {
    method: 'POST',
    headers: {
      'content-type': 'application/json',
      'idempotency-key': id,
      ...((url.username || url.password) && { authorization: `Basic ${credentials}` }),
    },
    body: JSON.stringify(body),
    // Following a redirect can turn the POST into a GET, which would pass for a delivery.
    redirect: 'manual',
    signal: AbortSignal.timeout(timeout),
  }).catch(({ name, cause }: { name: string; cause?: { code?: string } }) => {
    // The error's own text may quote the URL.
    if (name === 'TimeoutError') throw new Error(`${url.host} did not answer within ${timeout} ms`);
    throw new Error(`${url.host} could not be reached (${cause?.code ?? name})`);
  });
  await response.body?.cancel().catch(() => undefined);
  if (!response.ok) throw new Error(`${url.host} answered ${response.status}`);
}
