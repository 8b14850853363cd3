import { check, type CheckName } from './checks';
import { Drill } from './drill';
import type { Evidence } from './evidence';
import { FORGERIES } from './forgeries';
import { LATE_STATUSES, MODEL_FAULTS, partsOf, planWaves, PROCESS_FAULTS } from './plan';
import { NOTICED } from './sabotage';
import { addUp, summarize } from './summary';

// One run of each kind, and a few more. With this seed, the person approves those that the tests below rely on.
const drill = new Drill({ seed: 12, runs: 30, faults: 5 }, { workerTimeoutMs: 5000, slotMs: 10_000 });
let evidence: Evidence;

beforeAll(async () => {
  await drill.run();
  evidence = await drill.gather();
}, 600_000);
afterAll(() => drill.close());

function violations(of: Evidence): Partial<Record<CheckName, string[]>> {
  const failed = check(of).filter((verdict) => verdict.violations.length > 0);
  return Object.fromEntries(failed.map((verdict) => [verdict.name, verdict.violations]));
}

it('keeps every guarantee through a kill of each process and a freeze', () => {
  expect(violations(evidence)).toEqual({});
  const { processFaults, modelFaults, lateStatuses, effects } = summarize(evidence).counts;
  expect(Object.keys(processFaults!)).toEqual(PROCESS_FAULTS.toSorted());
  expect(Object.keys(modelFaults!)).toEqual(MODEL_FAULTS.toSorted());
  expect(Object.keys(lateStatuses!).map(Number)).toEqual(LATE_STATUSES);
  expect(Object.keys(effects!)).toEqual(['http', 'mail', 'sql', 'tool']);
  expect(evidence.mishaps).toEqual(expect.arrayContaining(['commit after', 'mail cutAfter']));
});

describe.each(Object.entries(FORGERIES))('the check "%s"', (name, forgeries) => {
  it.each(forgeries)('says of forged evidence: %s', (says, forge) => {
    const forged = structuredClone(evidence);
    forge(forged);
    expect(violations(forged)[name as CheckName]).toContainEqual(expect.stringContaining(says));
  });
});

it('fails every check that finds nothing to examine', () => {
  const nothing = Object.fromEntries(Object.keys(evidence).map((log) => [log, []])) as unknown as Evidence;
  expect(Object.keys(violations(nothing))).toEqual(Object.keys(FORGERIES));
});

it('splits a drill into parts that add up to it, and fails if one of them does', () => {
  const waves = partsOf({ seed: 4, runs: 1000, faults: 100, simple: 50 }, 3).flatMap(planWaves);
  const orders = waves.flatMap((wave) => wave.orders);
  expect([orders.length, orders.filter(({ kind }) => kind === 'simple').length]).toEqual([1000, 499]);
  expect(waves.flatMap(({ faults }) => faults)).toHaveLength(100);

  const good = { seed: 1, ...summarize(evidence) };
  const sum = addUp([good, { seed: 2, ...summarize({ ...evidence, watches: [] }) }]);
  expect(sum).toMatchObject({ passed: false, counts: { processFaults: { killApi: 2 } } });
  expect(sum.checks[0]!.examined).toBe(2 * evidence.runs.length);
  expect(sum.checks.flatMap((verdict) => verdict.violations)).toEqual([
    'Seed 2: There were no subscribers to examine',
  ]);
  expect(addUp([good, good]).passed).toBe(true);
});

it('notices each way in which Forge itself is then sabotaged', async () => {
  await drill.sabotage();
  const noticed = Object.entries(NOTICED).map(([name, says]) => [
    name,
    expect.arrayContaining([expect.stringMatching(says)]),
  ]);
  expect(violations(await drill.gather())).toMatchObject(Object.fromEntries(noticed));
}, 300_000);
