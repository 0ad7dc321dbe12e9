import type { Sample } from './round.ts';

export interface Figures {
  value: number;
  /** Each round's value. */
  rounds: number[];
  cpuSeconds: number;
  peakMegabytes: number;
}

export interface Result {
  workload: string;
  unit: string;
  ours: number;
  baseline: number;
  baselineName: string;
  /** Above 1, Tickwork is better. */
  ratio: number;
  /** The ratio to reach. */
  target?: number;
  sides: Record<string, Figures>;
}

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];
}

export const median = (values: number[]): number => percentile(values, 0.5);

const rounded = (value: number): number => Number(value.toPrecision(3));

export function figuresOf(samples: Sample[], valueOf: (sample: Sample) => number): Figures {
  return {
    value: rounded(median(samples.map(valueOf))),
    rounds: samples.map(valueOf).map(rounded),
    cpuSeconds: rounded(median(samples.map((sample) => sample.cpuSeconds))),
    peakMegabytes: Math.round(median(samples.map((sample) => sample.peakMegabytes))),
  };
}

/** Compares `ours` with the best of the rivals. Less is better in every unit. */
export function compare(
  workload: string,
  unit: string,
  target: number | undefined,
  sides: Record<string, Figures>,
  ours: string,
  rivals: string[],
): Result {
  const [baselineName = 'nothing'] = rivals
    .filter((name) => sides[name])
    .sort((a, b) => sides[a].value - sides[b].value);
  const baseline = sides[baselineName]?.value ?? NaN;
  const own = sides[ours]?.value ?? NaN;
  return { workload, unit, ours: own, baseline, baselineName, ratio: rounded(baseline / own), target, sides };
}

export function print({ workload, unit, ratio, baselineName, target, sides }: Result): void {
  const verdict = target === undefined ? '' : `, target ${rounded(target)}x: ${ratio >= target ? 'met' : 'MISSED'}`;
  console.log(`\n${workload}${Number.isNaN(ratio) ? '' : `: ${ratio}x against ${baselineName}${verdict}`}`);
  for (const [name, { value, rounds, cpuSeconds, peakMegabytes }] of Object.entries(sides)) {
    console.log(
      `  ${name.padEnd(22)} ${`${value} ${unit}`.padEnd(14)} ${`${cpuSeconds} CPU s`.padEnd(12)} ${`${peakMegabytes} MB`.padEnd(8)} (${rounds.join(', ')})`,
    );
  }
}
