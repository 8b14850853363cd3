import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { tether } from '@forge/host';
import pLimit from 'p-limit';
import type { Assignment, PartResult } from './part';
import { partsOf } from './plan';
import { addUp, describeSummary } from './summary';

function wholeNumber(flag: string, text: string, least: number, most = 1_000_000): number {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new RangeError(`--${flag} must be a whole number from ${least} to ${most}.`);
}

/** Undefined if it could not be run to its end. One that has a result already is not run again. */
async function runPart(assignment: Assignment): Promise<PartResult | undefined> {
  const path = `${assignment.stem}.json`;
  if (existsSync(path)) console.error(`Seed ${assignment.seed} has its result in ${path}`);
  else {
    const args = [...process.execArgv, join(__dirname, 'part.ts'), JSON.stringify(assignment)];
    const child = spawn(process.execPath, args, { detached: true, stdio: ['ignore', 'inherit', 'inherit'] });
    tether(child, 'SIGTERM');
    await once(child, 'exit');
  }
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : undefined;
}

async function main(): Promise<void> {
  const { values } = parseArgs({
    options: {
      seed: { type: 'string', default: '1' },
      runs: { type: 'string', default: '1000' },
      faults: { type: 'string', default: '30' },
      simple: { type: 'string', default: '0' },
      parts: { type: 'string', default: '1' },
      'at-once': { type: 'string', default: '2' },
      results: { type: 'string' },
      sabotage: { type: 'boolean', default: false },
      json: { type: 'boolean', default: false },
    },
  });
  const { sabotage } = values;
  const count = wholeNumber('parts', values.parts, 1);
  const size = {
    seed: wholeNumber('seed', values.seed, 0),
    runs: wholeNumber('runs', values.runs, count),
    faults: wholeNumber('faults', values.faults, count),
    simple: wholeNumber('simple', values.simple, 0, 90),
  };
  const limit = pLimit(wholeNumber('at-once', values['at-once'], 1));
  const folder = values.results ?? mkdtempSync(join(tmpdir(), 'forge-drill-'));
  mkdirSync(folder, { recursive: true });

  const results = await limit.map(partsOf(size, count), (part) => {
    const name = `seed-${part.seed}-runs-${part.runs}-faults-${part.faults}-simple-${part.simple}${sabotage ? '-sabotaged' : ''}`;
    return runPart({ ...part, sabotage, stem: join(folder, name) });
  });
  const finished = results.filter((result) => result !== undefined);
  const missing = count - finished.length;
  const summary = addUp(finished);
  const passed = summary.passed && missing === 0;

  const hardware = `${cpus().length} × ${cpus()[0]?.model}`;
  const parts = finished.map(({ counts: _counts, checks: _checks, ...part }) => part);
  const lines = parts.map(
    ({ seed, runs, faults, seconds }) => `Seed ${seed}: ${runs} runs, ${faults} faults, ${seconds} s`,
  );
  const seconds = Math.round(performance.now() / 1000);
  console.log(
    values.json
      ? JSON.stringify({ ...size, seconds, hardware, parts, ...summary, passed }, null, 2)
      : [...lines, `${seconds} s on ${hardware}`, '', describeSummary(summary)].join('\n'),
  );
  if (missing > 0) console.error(`${missing} of ${count} parts could not be run to their end.`);
  if (passed && !values.results) rmSync(folder, { recursive: true });
  else console.error(`The results, the evidence and Forge's logs are in ${folder}`);
  process.exitCode = missing > 0 ? 2 : passed ? 0 : 1;
}

main().catch((error: unknown) => {
  console.error(error instanceof RangeError ? error.message : error);
  process.exitCode = 2;
});
