import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { World } from '../support/world';
import { bareTemporal, type Contender, forge } from './contenders';

const TARGET = 0.6;

const { values } = parseArgs({
  options: {
    json: { type: 'boolean', default: false },
    runs: { type: 'string', default: '200' },
    rounds: { type: 'string', default: '3' },
    concurrency: { type: 'string', default: '20' },
  },
});
const [runs, rounds, concurrency] = [Number(values.runs), Number(values.rounds), Number(values.concurrency)];

function median(numbers: number[]): number {
  return [...numbers].sort((a, b) => a - b)[Math.floor(numbers.length / 2)]!;
}

async function measure({ runOnce }: Contender, count: number, lanes: number) {
  const durations: number[] = [];
  let begun = 0;
  const startedAt = performance.now();
  const lane = async () => {
    while (begun++ < count) {
      const at = performance.now();
      await runOnce();
      durations.push(performance.now() - at);
    }
  };
  await Promise.all(Array.from({ length: lanes }, lane));
  return { perSecond: (1000 * count) / (performance.now() - startedAt), p50Ms: median(durations) };
}

async function compare(contenders: Contender[]) {
  for (const contender of contenders) await measure(contender, runs, concurrency);
  // In turns, so that a busy minute on the machine hits both.
  const rates = contenders.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, contender] of contenders.entries()) {
      rates[index]!.push((await measure(contender, runs, concurrency)).perSecond);
    }
  }
  const results = [];
  for (const [index, contender] of contenders.entries()) {
    const { p50Ms } = await measure(contender, 21, 1);
    results.push({ runsPerSecond: median(rates[index]!), rounds: rates[index]!, oneRunP50Ms: p50Ms });
  }
  return results;
}

async function main(): Promise<void> {
  const world = new World();
  const contenders: Contender[] = [];
  try {
    await world.open({});
    contenders.push(await forge(world), await bareTemporal(world));
    const [ours, bare] = await compare(contenders);
    const ratioToBareTemporal = ours!.runsPerSecond / bare!.runsPerSecond;
    const machine = `${cpus().length} x ${cpus()[0]?.model}, Node ${process.versions.node}`;
    if (values.json) {
      console.log(
        JSON.stringify({ forge: ours, bareTemporal: bare, ratioToBareTemporal, runs, concurrency, machine }),
      );
    } else {
      console.log(
        `Five-step runs, ${concurrency} at once, median of ${rounds} rounds of ${runs}. ${machine}`,
      );
      const row = ({ runsPerSecond, oneRunP50Ms }: NonNullable<typeof ours>) => ({
        'runs a second': Number(runsPerSecond.toFixed(1)),
        'one run alone, p50 (ms)': Math.round(oneRunP50Ms),
      });
      console.table({ Forge: row(ours!), 'Bare Temporal': row(bare!) });
      console.log(`Ratio: ${ratioToBareTemporal.toFixed(2)} (target: ${TARGET} or more)`);
    }
    if (ratioToBareTemporal < TARGET) process.exitCode = 1;
  } finally {
    await Promise.all(contenders.map((contender) => contender.close()));
    await world.close();
  }
}

void main();
