import { Logger } from '@nestjs/common';
import { details, headline, type Channel } from './channel.js';

export function logChannel(): Channel {
  const logger = new Logger('Notices');
  return {
    name: 'log',
    send: async (announcement) => {
      const line = `${headline(announcement)}. ${announcement.notice.message} (${details(announcement)})`;
      logger.error(line.replace(/\p{Cc}+/gu, ' '));
    },
  };
}
