import { parseArgs } from 'node:util';
import { World } from '../support/world';
import { code } from './measures/code';
import { fairness, schedules } from './measures/crowds';
import { idle } from './measures/idle';
import { approval, firstToken } from './measures/latency';
import { longRun } from './measures/long-run';
import { slowModel } from './measures/slow-model';
import { stored } from './measures/stored';
import { throughput } from './measures/throughput';
import { waiting } from './measures/waiting';
import { type Figure, type Figures, MACHINE } from './measuring';

/** In this order: the first needs fresh processes, and the last two leave Postgres and Temporal full. */
const MEASURES = {
  idle,
  throughput,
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

function describe(figure: Figure): string {
  const { label, value, atLeast, atMost } = figure;
  const target = atLeast ? `at least ${atLeast}` : atMost ? `at most ${atMost}` : '';
  const shown = value.toFixed(value < 2 ? 2 : value < 100 ? 1 : 0);
  return `${label.padEnd(62)}${shown.padStart(7)}  ${target}${isMet(figure) ? '' : '  MISSED'}`.trimEnd();
}

async function main(): Promise<void> {
  const { values } = parseArgs({ options: { json: { type: 'boolean' }, only: { type: 'string' } } });
  const names = Object.keys(MEASURES);
  const chosen = values.only?.split(',') ?? names;
  if (!chosen.every((name) => names.includes(name))) {
    console.error(`--only takes some of ${names.join()}`);
    process.exit(2);
  }
  // With --json the figures show progress, and standard output has the one value.
  const report = values.json ? console.error : console.log;
  report(MACHINE);

  const world = new World();
  const figures: Figures = {};
  try {
    await world.open({});
    for (const [name, measure] of Object.entries(MEASURES)) {
      if (!chosen.includes(name)) continue;
      const found = await measure(world);
      report(`\n${Object.values(found).map(describe).join('\n')}`);
      Object.assign(figures, found);
    }
  } finally {
    await world.close({ isLast: true });
  }

  const missed = Object.keys(figures).filter((name) => !isMet(figures[name]!));
  const numbers = Object.fromEntries(Object.entries(figures).map(([name, { value }]) => [name, value]));
  if (values.json) console.log(JSON.stringify({ ...numbers, missed, machine: MACHINE }));
  if (missed.length > 0) process.exitCode = 1;
}

void main();
