import type { Provider } from '@nestjs/common';
import { EngineSettings } from '../options.js';
import { Courier } from './delivery/courier.js';
import { Detector } from './detection/detector.js';
import { NoticeSettings } from './notice-options.js';
import { Notices } from './notices.js';
import { Watchdog } from './watchdog.js';

export const noticeProviders: Provider[] = [
  {
    provide: NoticeSettings,
    inject: [EngineSettings],
    useFactory: ({ notices }: EngineSettings) => new NoticeSettings(notices),
  },
  Courier,
  Detector,
  Notices,
  Watchdog,
];
