import { mkdtempSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { Drill } from './drill';
import type { Evidence } from './evidence';
import { describeSummary, summarize } from './summary';

function wholeNumber(flag: string, text: string, least: number): number {
  if (/^\d+$/.test(text) && Number(text) >= least) return Number(text);
  throw new RangeError(`--${flag} must be a whole number, ${least} or more.`);
}

function keepForStudy(drill: Drill, evidence?: Evidence): void {
  const folder = mkdtempSync(join(tmpdir(), 'forge-drill-'));
  writeFileSync(join(folder, 'forge.log'), drill.logs());
  writeFileSync(join(folder, 'evidence.json'), JSON.stringify({ ...evidence, strikes: drill.strikes }));
  console.error(`The evidence and Forge's logs are in ${folder}`);
}

async function main(): Promise<void> {
  const { values } = parseArgs({
    options: {
      seed: { type: 'string', default: '1' },
      runs: { type: 'string', default: '1000' },
      faults: { type: 'string', default: '50' },
      sabotage: { type: 'boolean', default: false },
      json: { type: 'boolean', default: false },
    },
  });
  const size = {
    seed: wholeNumber('seed', values.seed, 0),
    runs: wholeNumber('runs', values.runs, 1),
    faults: wholeNumber('faults', values.faults, 1),
  };
  const elapsed = () => Math.round(performance.now() / 1000);
  const drill = new Drill(size, (message) => console.error(`${String(elapsed()).padStart(4)} s  ${message}`));
  let evidence: Evidence | undefined;
  let passed = false;
  try {
    await drill.run();
    if (values.sabotage) await drill.sabotage();
    evidence = await drill.gather();
    const summary = summarize(evidence, drill.strikes);
    const setting = { ...size, seconds: elapsed(), hardware: `${cpus().length} × ${cpus()[0]?.model}` };
    console.log(
      values.json
        ? JSON.stringify({ ...setting, ...summary }, null, 2)
        : `Seed ${size.seed}, ${setting.seconds} s on ${setting.hardware}\n\n${describeSummary(summary)}`,
    );
    passed = summary.passed;
  } finally {
    if (!passed) keepForStudy(drill, evidence);
    await drill.close();
  }
  process.exitCode = passed ? 0 : 1;
}

main().catch((error: unknown) => {
  console.error(error instanceof RangeError ? error.message : error);
  process.exitCode = 2;
});
