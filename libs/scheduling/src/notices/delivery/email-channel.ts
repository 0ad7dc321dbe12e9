import { Socket } from 'node:net';
import { Logger } from '@nestjs/common';
import { createTransport } from 'nodemailer';
import type { EmailSettings } from '../notice-options.js';
import { details, headline, type Announcement, type Channel } from './channel.js';

export function emailChannel(email: EmailSettings, timeout: number): Channel {
  const { host } = email.smtpUrl;
  return {
    name: 'email',
    send: async (announcement) => {
      // Nodemailer limits each silence, not the whole exchange, so the socket is ours to close.
      const socket = new Socket();
      let timer: NodeJS.Timeout | undefined;
      const late = new Promise<never>((_, reject) => {
        timer = setTimeout(() => reject(new Error(`${host} did not answer within ${timeout} ms`)), timeout);
      });
      try {
        await Promise.race([sendMail(email, socket, announcement), late]);
      } finally {
        clearTimeout(timer);
        socket.destroy();
      }
    },
  };
}

async function sendMail(
  { smtpUrl, from, to }: EmailSettings,
  socket: Socket,
  announcement: Announcement,
): Promise<void> {
  const { rejected } = await createTransport({ url: smtpUrl.href, socket })
    .sendMail({
      from,
      to,
      subject: headline(announcement),
      text: `${announcement.notice.message}\n\n${details(announcement)}\n`,
      messageId: `<${announcement.id}@tickwork>`,
      headers: { 'Auto-Submitted': 'auto-generated' },
    })
    .catch(({ code, responseCode, message }: { code?: string; responseCode?: number; message: string }) => {
      // The server's answer to a login may quote the password.
      throw new Error(
        `${smtpUrl.host} did not take the mail (${code === 'EAUTH' ? `login refused, ${responseCode ?? code}` : message})`,
      );
    });
  if (rejected.length > 0)
    new Logger('Notices').warn(`${smtpUrl.host} refused these recipients: ${rejected.join(', ')}`);
}
