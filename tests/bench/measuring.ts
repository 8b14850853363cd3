import { readFileSync } from 'node:fs';
import { cpus } from 'node:os';

export const MACHINE = `${cpus().length} x ${cpus()[0]?.model}, Node ${process.versions.node}`;

export interface Measured {
  value: number;
  /** The lowest and the highest of its samples. A single measurement has none. */
  range?: [number, number];
}

/** One with neither bound is only reported. */
export interface Figure extends Measured {
  label: string;
  atLeast?: number;
  atMost?: number;
}

/** By the name that each has in `--json`. */
export type Figures = Record<string, Figure>;

/** How much the races between contenders do. */
export interface Effort {
  /** In a round. */
  runs: number;
  rounds: number;
}

export function percentile(numbers: number[], share: number): number {
  return numbers.toSorted((a, b) => a - b)[Math.ceil(share * numbers.length) - 1]!;
}

export function median(numbers: number[]): number {
  return percentile(numbers, 0.5);
}

/** The median of the samples, or another percentile, with their range. */
export function summarize(samples: number[], share = 0.5): Required<Measured> {
  return { value: percentile(samples, share), range: [Math.min(...samples), Math.max(...samples)] };
}

/** Round by round, since the machine's speed changes less within a round than between two. */
export function ratio(samples: number[], others: number[]): Measured {
  return summarize(samples.map((sample, round) => sample / others[round]!));
}

export function difference(samples: number[], others: number[]): Measured {
  return summarize(samples.map((sample, round) => sample - others[round]!));
}

/** In milliseconds. */
export async function timed(work: () => Promise<unknown>): Promise<number> {
  const at = performance.now();
  await work();
  return performance.now() - at;
}

/** Does the work `count` times, so many at once, and returns the results in the order that they came. */
export async function repeat<T>(count: number, atOnce: number, work: () => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  let begun = 0;
  const lane = async () => {
    while (begun++ < count) results.push(await work());
  };
  await Promise.all(Array.from({ length: atOnce }, lane));
  return results;
}

/** Each contender's results. They take turns, so that a busy minute on the machine hits them all. */
export async function inTurns<Contender>(
  rounds: number,
  contenders: Contender[],
  measure: (contender: Contender) => Promise<number>,
): Promise<number[][]> {
  const results = contenders.map((): number[] => []);
  for (let round = 0; round < rounds; round++)
    for (const [index, contender] of contenders.entries()) results[index]!.push(await measure(contender));
  return results;
}

/** Resident memory now, or at its peak, as Linux counts it. */
export function megabytes(pid: number, field: 'VmRSS' | 'VmHWM'): number {
  const kilobytes = new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1];
  return Number(kilobytes) / 1024;
}
