import { parseArgs } from 'node:util';
import { World } from '../support/world';
import { code } from './measures/code';
import { fairness, schedules } from './measures/crowds';
import { each } from './measures/each';
import { idle } from './measures/idle';
import { approval, firstToken } from './measures/latency';
import { longRun } from './measures/long-run';
import { posts } from './measures/posts';
import { slowModel } from './measures/slow-model';
import { stored } from './measures/stored';
import { throughput } from './measures/throughput';
import { waiting } from './measures/waiting';
import { type Figure, type Figures, MACHINE } from './measuring';

/** In this order: the first needs fresh processes, and the last two leave Postgres and Temporal full. */
const MEASURES = {
  idle,
  throughput,
  posts,
  each,
  slowModel,
  firstToken,
  approval,
  longRun,
  code,
  fairness,
  schedules,
  waiting,
  stored,
};

function isMet({ value, atLeast = -Infinity, atMost = Infinity }: Figure): boolean {
  return value >= atLeast && value <= atMost;
}

function rounded(value: number): string {
  return value.toFixed(value < 2 ? 2 : value < 100 ? 1 : 0);
}

function describe(figure: Figure): string {
  const { label, value, range, atLeast, atMost } = figure;
  const target = atLeast ? `at least ${atLeast}` : atMost ? `at most ${atMost}` : '';
  const shown = `${rounded(value).padStart(7)}  ${(range?.map(rounded).join(' to ') ?? '').padEnd(14)}`;
  return `${label.padEnd(62)}${shown}  ${target}${isMet(figure) ? '' : '  MISSED'}`.trimEnd();
}

async function main(): Promise<void> {
  const { values } = parseArgs({
    options: {
      json: { type: 'boolean' },
      only: { type: 'string' },
      runs: { type: 'string', default: '200' },
      rounds: { type: 'string', default: '5' },
    },
  });
  const names = Object.keys(MEASURES);
  const chosen = values.only?.split(',') ?? names;
  if (!chosen.every((name) => names.includes(name))) {
    console.error(`--only takes some of ${names.join()}`);
    process.exit(2);
  }
  const effort = { runs: Number(values.runs), rounds: Number(values.rounds) };
  if (!Object.values(effort).every((count) => Number.isInteger(count) && count > 0)) {
    console.error('--runs and --rounds take a whole number above 0');
    process.exit(2);
  }
  // With --json the figures show progress, and standard output has the one value.
  const report = values.json ? console.error : console.log;
  report(MACHINE);

  const world = new World();
  const figures: Figures = {};
  try {
    await world.open({ env: { FORGE_OUTBOUND_ALLOW: '127.0.0.1' } });
    for (const [name, measure] of Object.entries(MEASURES)) {
      if (!chosen.includes(name)) continue;
      const found = await measure(world, effort);
      report(`\n${Object.values(found).map(describe).join('\n')}`);
      Object.assign(figures, found);
    }
  } finally {
    await world.close({ isLast: true });
  }

  const missed = Object.keys(figures).filter((name) => !isMet(figures[name]!));
  const numbers = Object.fromEntries(Object.entries(figures).map(([name, { value }]) => [name, value]));
  const ranges = Object.fromEntries(Object.entries(figures).map(([name, { range }]) => [name, range]));
  if (values.json) console.log(JSON.stringify({ ...numbers, ranges, missed, machine: MACHINE }));
  if (missed.length > 0) process.exitCode = 1;
}

void main();
