import type { Provider } from '@nestjs/common';
import { Notices } from './notices.js';

export const noticeProviders: Provider[] = [Notices];
