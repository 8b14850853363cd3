import { renameSync, writeFileSync } from 'node:fs';
import { Drill, FULL_PACE } from './drill';
import type { Size } from './plan';
import { summarize, type Summary } from './summary';

// One drill, as a process of its own. `main.ts` starts it.

export interface Assignment extends Size {
  sabotage: boolean;
  /** The path that its files begin with. */
  stem: string;
}

export interface PartResult extends Size, Summary {
  seconds: number;
  /** Of the drill and the outside servers, without Forge. */
  own: { cpuSeconds: number; peakMb: number };
}

async function main({ sabotage, stem, ...size }: Assignment): Promise<void> {
  const elapsed = () => Math.round(performance.now() / 1000);
  const report = (message: string) =>
    console.error(`Seed ${size.seed} ${String(elapsed()).padStart(4)} s  ${message}`);
  const drill = new Drill(size, FULL_PACE, report);
  try {
    await drill.run();
    if (sabotage) await drill.sabotage();
    report('Reading the evidence');
    const evidence = await drill.gather();
    writeFileSync(`${stem}.evidence.json`, JSON.stringify(evidence));
    const summary = summarize(evidence);
    const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
    const own = {
      cpuSeconds: Math.round((userCPUTime + systemCPUTime) / 1e6),
      peakMb: Math.round(maxRSS / 1024),
    };
    const result: PartResult = { ...size, seconds: elapsed(), own, ...summary };
    // A result that is there counts as a finished part, so it must never be there by half.
    writeFileSync(`${stem}.tmp`, JSON.stringify(result, null, 2));
    renameSync(`${stem}.tmp`, `${stem}.json`);
    report(summary.passed ? 'Every check held' : 'A check failed');
  } finally {
    writeFileSync(`${stem}.log`, drill.logs());
    await drill.close();
  }
}

main(JSON.parse(process.argv[2]!)).catch((error: unknown) => {
  console.error(error);
  process.exitCode = 2;
});
