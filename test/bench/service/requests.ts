import { figuresOf, median, percentile, type Figures } from '../results.ts';
import type { Sample } from '../round.ts';
import { inParallel } from '../sides/side.ts';
import type { Service } from './service.ts';

export interface RequestLoad {
  count: number;
  /** Each sends its next request when the last is answered. */
  clients: number;
}

export interface RequestSample extends Sample {
  /** In milliseconds. */
  latencies: number[];
}

/** Times `count` calls of `send`, which should check its answer. */
export async function timeRequests(
  service: Service,
  { count, clients }: RequestLoad,
  send: (index: number) => Promise<unknown>,
): Promise<RequestSample> {
  const latencies: number[] = [];
  const cost = service.meter('api');
  const began = performance.now();
  await inParallel([...Array(count).keys()], clients, async (index) => {
    const sentAt = performance.now();
    await send(index);
    latencies.push(performance.now() - sentAt);
  });
  return { seconds: (performance.now() - began) / 1000, ...cost(), latencies };
}

/** In milliseconds. The last is the inverse of throughput. */
export function requestFigures(alone: RequestSample[], together: RequestSample[]): Record<string, Figures> {
  return {
    'alone, median': figuresOf(alone, ({ latencies }) => median(latencies)),
    'alone, 99th': figuresOf(alone, ({ latencies }) => percentile(latencies, 0.99)),
    'together, 99th': figuresOf(together, ({ latencies }) => percentile(latencies, 0.99)),
    'together, a request': figuresOf(together, ({ seconds, latencies }) => (seconds * 1000) / latencies.length),
  };
}
