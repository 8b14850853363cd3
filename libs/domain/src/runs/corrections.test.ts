import type { Runnable } from '../definitions/kinds';
import type { Step } from '../definitions/steps';
import { asEachCall, findChanges, isCheckpoint, readsChange } from './corrections';

const workflow = { kind: 'workflow', name: 'main', steps: [] } as Runnable;
const amount = { vars: ['amount'], input: false };
const reads = (step: object, runnable: object = {}, changes = amount) =>
  readsChange({ ...workflow, ...runnable }, { id: 'step', ...step } as Step, changes);

it.each([
  { prompt: 'Pay {{amount}}' },
  { prompt: 'Pay {{vars.amount}}' },
  { prompt: 'Pay {{vars}}' },
  { set: { all: 'size(vars)' } },
  { code: 'return vars.amount * 2' },
  { code: 'return vars[input]' },
  { tool: 'a/b', args: { deep: [{ sum: '{{amount}}' }] } },
  { tool: 'a/b', if: 'vars.amount > 100' },
  { tool: 'a/b', stop: { if: 'vars.amount > 100' } },
  { tool: 'a/b', goto: [{ when: 'Is {{amount}} much?', to: 'step' }] },
  { tool: 'a/b', each: 'vars.amount' },
  { tool: 'a/b', undo: { tool: 'a/c', args: { sum: '{{amount}}' } } },
  { approval: { message: 'Pay {{amount}}?' } },
  { approval: { approvers: ['{{amount}}'] } },
  { call: 'child', vars: { sum: '{{amount}}' } },
  { http: { url: 'https://example.com/{{amount}}' } },
  { wait: { until: '{{amount}}' } },
])('%j reads a changed amount', (step) => expect(reads(step)).toBe(true));

it.each([
  { prompt: 'The amount is {{other}}, of {{input}}' },
  { set: { n: 'vars.other + steps.amount' } },
  { code: 'const amount = 1; return amount' },
  { steps: [{ id: 'inner', prompt: '{{amount}}' }] },
])('%j does not', (step) => expect(reads(step)).toBe(false));

it("counts an agent's instructions, and the memory that a changed key leads to", () => {
  const agent = { kind: 'agent', instructions: 'Never pay more than {{ amount }}.' };
  const keyed = { memoryKey: '{{input.customer}}' };
  const input = { vars: [], input: true };
  expect([reads({ prompt: 'Go' }, agent), reads({ tool: 'a/b' }, agent)]).toEqual([true, false]);
  expect(
    [{ prompt: 'Go' }, { set: { n: 'lastRun' } }, { tool: 'a/b' }].map((step) => reads(step, keyed, input)),
  ).toEqual([true, true, false]);
  expect(reads({ prompt: 'Go' }, keyed)).toBe(false);
});

it('takes a value that is given again, in any order of its keys, for no change', () => {
  const before = { vars: { a: { x: 1, y: 2 }, b: 1, c: 1 }, input: null };
  const after = { vars: { a: { y: 2, x: 1 }, b: '1', c: 2, d: null }, input: '' };
  expect(findChanges(before, after, ['a', 'b', 'd'])).toEqual({ vars: ['b', 'd'], input: false });
});

it('takes an approval for a checkpoint unless it was spent on a send, and lets no time-out approve in its place', () => {
  const steps = [{}, { set: {} }, { steps: [] }, { tool: 'a/b' }, { call: 'child' }];
  expect(steps.map((step) => isCheckpoint({ id: 'step', approval: true, ...step } as Step))).toEqual([
    true,
    true,
    true,
    false,
    false,
  ]);
  const approval = { approvers: ['{{boss}}', 'finance'], quorum: 2, timeout: '1s', onTimeout: 'approve' };
  expect(asEachCall({ id: 'ask', approval })).toEqual({
    approvers: ['admin', 'finance'],
    quorum: 2,
    eachCall: true,
  });
});
