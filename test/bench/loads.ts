export type SideName = 'tickwork' | 'bullmq' | 'pg-boss' | 'graphile-worker';

/** What a round puts on a scheduler. It is plain data, since the processes of a side are sent it. */
export interface Load {
  count: number;
  workspaces: number;
  timing: 'cron' | 'every' | 'varied' | 'once';
  work: 'insert' | 'two' | 'batch' | 'slow';
  /** Spreads the occurrences over whole seconds, this many in each. */
  perSecond?: number;
  /** The last schedule has a workspace of its own, and is due a second after the rest. */
  straggler?: boolean;
  /** Each schedule has this many occurrences, `interval` apart. Only Tickwork takes this. */
  occurrences?: number;
  interval?: string;
  /** How many seconds before the instant its first occurrence lies. Only Tickwork takes this. */
  behind?: number;
}

export interface Spec {
  index: number;
  workspace: string;
  handler: string;
  dueAt: number;
  /** Equal to the interval where the timing is `every`, for a peer that has no intervals. */
  cron: string;
  timeZone: string;
}

export const HOUR = 3_600_000;
export const SLOW_CONCURRENCY = 100;
export const SLOW_WAIT = 100;

/** The shortest wait that Tickwork's default backoff gives. */
export const RETRY_DELAY = 750;

const ZONES = [
  'Europe/Berlin',
  'America/New_York',
  'Australia/Sydney',
  'Europe/London',
  'America/Los_Angeles',
  'Asia/Tokyo',
];

export const handlersOf = (load: Load): string[] =>
  load.timing === 'varied' ? ['first', 'second', 'third'] : ['first'];

export const failsOnce = (load: Load, index: number): boolean => load.timing === 'varied' && index % 100 === 37;

export const runsOf = (load: Load): number => load.count * (load.occurrences ?? 1);

export function dueAtOf(load: Load, index: number, instant: number): number {
  if (load.straggler && index === load.count - 1) return instant + 1000;
  return instant + (load.perSecond ? Math.floor(index / load.perSecond) * 1000 : 0);
}

export function specsOf(load: Load, instant: number): Spec[] {
  const handlers = handlersOf(load);
  return Array.from({ length: load.count }, (_, index) => {
    const dueAt = dueAtOf(load, index, instant);
    const number = load.straggler && index === load.count - 1 ? load.workspaces : index % load.workspaces;
    const timeZone = load.timing === 'varied' ? ZONES[index % ZONES.length] : load.timing === 'cron' ? ZONES[0] : 'UTC';
    const [month, day, hour, minute, second] = wallTime(dueAt, timeZone);
    const variant = Math.floor(index / ZONES.length);
    const other = (value: number, first: number, size: number, n: number): number =>
      first + ((value - first + 1 + (n % (size - 1))) % size);
    const rest =
      load.timing === 'varied'
        ? `${hour},${other(hour, 0, 24, variant)} ${day},${other(day, 1, 31, Math.floor(variant / 23))} ${month},${other(month, 1, 12, Math.floor(variant / 690))} *`
        : `${load.timing === 'cron' ? hour : '*'} * * *`;
    return {
      index,
      workspace: `00000000-0000-4000-8000-${String(number).padStart(12, '0')}`,
      handler: handlers[Math.floor(index / load.workspaces) % handlers.length],
      dueAt,
      cron: `${second} ${minute} ${rest}`,
      timeZone,
    };
  });
}

const wallTimes = new Map<string, number[]>();

function wallTime(at: number, timeZone: string): number[] {
  const key = `${at} ${timeZone}`;
  if (!wallTimes.has(key))
    wallTimes.set(key, new Date(at).toLocaleString('sv', { timeZone }).split(/\D/).slice(1).map(Number));
  return wallTimes.get(key)!;
}
