import { DiscoveryModule } from '@nestjs/core';
import { Test } from '@nestjs/testing';
import { Doors } from 'tickwork/tenancy';
import { Clock } from '#foundation';
import { HandlerRegistry } from '../../libs/scheduling/src/handlers/handler-registry.js';
import { noticeProviders } from '../../libs/scheduling/src/notices/notice-providers.js';
import { Notices } from '../../libs/scheduling/src/notices/notices.js';
import { Watchdog } from '../../libs/scheduling/src/notices/watchdog.js';
import { EngineSettings } from '../../libs/scheduling/src/options.js';
import { afterAll, afterEach, beforeAll, beforeEach } from '@jest/globals';
import { createDatabase } from '../support/database.js';

class ManualClock extends Clock {
  time = Date.parse('2027-03-01T12:00:00Z');
  timers = new Set<{ at: number; callback: () => void }>();

  now() {
    return new Date(this.time);
  }

  after(ms, callback) {
    const timer = { at: this.time + ms, callback };
    this.timers.add(timer);
    return () => void this.timers.delete(timer);
  }

  move(ms) {
    this.time += ms;
    for (const timer of [...this.timers]) if (timer.at <= this.time && this.timers.delete(timer)) timer.callback();
  }
}

/** Gives each test an empty installation, and a way to start processes that have notices and no run engine. */
export function useInstallation() {
  let database;
  let modules = [];
  const site = {
    clock: new ManualClock(),
    log: [] as string[],
    announced: () => site.log.filter((line) => line.startsWith('[')),
    sql: (text, parameters?) => database.dataSource.query(text, parameters),
    async start(notices = {}, { runsTimers = false, retired = [] } = {}) {
      const doors = new Doors(database.dataSource);
      const module = await Test.createTestingModule({
        imports: [DiscoveryModule],
        providers: [
          ...noticeProviders,
          HandlerRegistry,
          { provide: Doors, useValue: doors },
          { provide: Clock, useValue: site.clock },
          {
            provide: EngineSettings,
            useValue: new EngineSettings({ deployment: 'live', notices, retired }, false, runsTimers),
          },
        ],
      }).compile();
      const record = (line) => site.log.push(line);
      module.useLogger({ log() {}, warn: record, error: record });
      modules.push(await module.init());
      const service = module.get(Notices);
      return {
        module,
        doors,
        notices: service,
        check: () => module.get(Watchdog).check(),
        list: async (filter = {}) => (await doors.system((tx) => service.list(tx, filter))).data,
        raise: (workspaceId, cause = {}) =>
          doors.workspace(workspaceId, (tx) =>
            service.raise(tx, { kind: 'sync-failed', subject: 'crm', message: 'It broke', ...cause }),
          ),
        clear: (workspaceId, cause = {}) =>
          doors.workspace(workspaceId, (tx) => service.clear(tx, { kind: 'sync-failed', subject: 'crm', ...cause })),
        acknowledge: (id, by) => doors.system((tx) => service.acknowledge(tx, id, by)),
      };
    },
    async empty() {
      const tables = 'causes cause_changes cause_counts notices schedules runs leases holds declarations'.split(' ');
      await site.sql(
        tables.map((table) => `DELETE FROM tickwork.${table}`).join(';') + ';DELETE FROM tickwork.cause_changes',
      );
    },
  };
  beforeAll(async () => {
    database = await createDatabase();
  });
  beforeEach(async () => {
    Object.assign(site, { clock: new ManualClock(), log: [] });
    await site.empty();
  });
  afterEach(async () => {
    await Promise.all(modules.map((module) => module.close()));
    modules = [];
  });
  afterAll(() => database.drop());
  return site;
}
