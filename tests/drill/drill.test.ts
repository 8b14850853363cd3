import { check, type CheckName } from './checks';
import { Drill, SABOTAGED } from './drill';
import type { Evidence } from './evidence';
import { LATE_STATUSES, MODEL_FAULTS, PROCESS_FAULTS } from './plan';
import { summarize } from './summary';

const drill = new Drill({ seed: 1, runs: 39, faults: 5 });
let evidence: Evidence;

beforeAll(async () => {
  await drill.run();
  evidence = await drill.gather();
}, 600_000);
afterAll(() => drill.close());

function violations(of: Evidence) {
  const failed = check(of).filter((verdict) => verdict.violations.length > 0);
  return Object.fromEntries(failed.map((verdict) => [verdict.name, verdict.violations]));
}

it('keeps every guarantee through one fault of each kind', () => {
  expect(violations(evidence)).toEqual({});
  const { processFaults, modelFaults, lateStatuses } = summarize(evidence, drill.strikes).counts;
  expect(Object.keys(processFaults)).toEqual(PROCESS_FAULTS.toSorted());
  expect(Object.keys(modelFaults)).toEqual(MODEL_FAULTS.toSorted());
  expect(Object.keys(lateStatuses).map(Number)).toEqual(LATE_STATUSES);
});

const FORGERIES: Record<CheckName, (forged: Evidence) => unknown> = {
  ended: ({ runs }) => (runs[0]!.status = 'running'),
  steps: ({ modelLog }) => modelLog.push(...modelLog.map((entry) => ({ ...entry, billedUsd: 0 }))),
  repeats: ({ effects }) => effects.push(...effects.map((effect) => ({ ...effect, run: undefined }))),
  approvals: ({ effects }) => effects.push({ tool: 'ship', ref: 'unasked', amount: 10, at: Date.now() }),
  decisions: ({ approvals }) => approvals.forEach((approval) => (approval.status = 'pending')),
  cancellations: ({ effects, cancellations: [first] }) =>
    effects.push(
      ...['a', 'b'].map((ref) => ({ tool: 'pay', ref, amount: 10, run: first!.runId, at: Date.now() })),
    ),
  retries: ({ retries }) => (retries[0]!.runId = 'another'),
  slots: ({ schedules }) => schedules[0]!.firings.pop(),
  caps: ({ modelLog }) => modelLog.forEach((entry) => (entry.billedUsd *= 10)),
  sequences: ({ watches }) => watches[0]!.events.splice(1, 1),
};

it.each(Object.entries(FORGERIES))('fails the check "%s", alone, on evidence against it', (name, forge) => {
  const forged = structuredClone(evidence);
  forge(forged);
  expect(Object.keys(violations(forged))).toEqual([name]);
});

it('fails a subscriber that missed the end of a cancelled run', () => {
  const forged = structuredClone(evidence);
  const { events } = forged.watches.find((watch) =>
    watch.events.some(({ type, status }) => type === 'run.status' && status === 'cancelled'),
  )!;
  events.length = events.findIndex(({ type, status }) => type === 'run.status' && status === 'cancelled');
  expect(Object.keys(violations(forged))).toEqual(['sequences']);
});

it('catches Forge paying twice, once its record of a send has been wiped', async () => {
  await drill.sabotage();
  expect(violations(await drill.gather()).repeats).toEqual([
    expect.stringContaining(`${SABOTAGED}/pay/1 happened 2 times`),
  ]);
});
