import { Module, type DynamicModule } from '@nestjs/common';
import { Clock } from '#foundation';
import { DatabaseClock } from './database-clock.js';
import { Doors } from './doors.js';

/** Provides `Doors` and `Clock` everywhere, on the application's global `DataSource`. */
@Module({})
export class DoorsModule {
  static forRoot(clock?: Clock): DynamicModule {
    return {
      module: DoorsModule,
      global: true,
      providers: [Doors, clock ? { provide: Clock, useValue: clock } : { provide: Clock, useClass: DatabaseClock }],
      exports: [Doors, Clock],
    };
  }
}
