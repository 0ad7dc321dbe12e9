import type { Result } from './results.ts';
import type { Sample } from './round.ts';
import type { Servers } from './servers.ts';

export interface Session {
  servers: Servers;
  rounds: number;
  /** Leaves the peers out, for profiling. */
  oursOnly: boolean;
  /** Gives only one round to a peer that is more than twice as slow as the fastest. */
  quick: boolean;
}

export type Workload = (session: Session, name: string) => Promise<Result[]>;

/** Runs each contender once a round, starting with another one each time. */
export async function alternate(
  rounds: number,
  contenders: Record<string, () => Promise<Sample>>,
  isOut: (name: string, samples: Record<string, Sample[]>) => boolean = () => false,
): Promise<Record<string, Sample[]>> {
  const names = Object.keys(contenders);
  const samples = Object.fromEntries(names.map((name): [string, Sample[]] => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (let turn = 0; turn < names.length; turn++) {
      const name = names[(round + turn) % names.length];
      if (round === 0 || !isOut(name, samples)) samples[name].push(await contenders[name]());
    }
  }
  return samples;
}

export function mapValues<From, To>(
  record: Record<string, From>,
  map: (value: From, key: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value, key)]));
}
