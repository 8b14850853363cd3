import type { Step } from '../definitions/steps';
import { whyNotReusable } from './reuse';

const look = { id: 'look', prompt: 'Look' };
const tell = { id: 'tell', prompt: 'Tell {{steps.look}}' };
const pay = { id: 'pay', tool: 'billing/pay' };
const extra = { id: 'extra', approval: true };
const why = (current: object[], nextStepId: string | null = null) =>
  whyNotReusable([look, tell, pay], current as Step[], [{ stepId: 'look', nextStepId }], 'tell');

test.each([
  ['nothing changed', [look, tell, pay]],
  ['a reused prompt was reworded', [{ ...look, prompt: 'Look again', retry: { attempts: 2 } }, tell, pay]],
  ['later steps changed', [look, { ...tell, approval: true }, extra]],
  [
    'an output that nothing reads changed',
    [
      { id: 'look', set: { a: 1 } },
      { ...tell, prompt: 'Tell' },
    ],
  ],
])('the outputs are reused when %s', (_, current) => {
  expect(why(current)).toBeUndefined();
});

test.each([
  ['renamed', [{ ...look, id: 'find' }, tell, pay], 'no step look'],
  ['removed', [tell, pay], 'no step look'],
  ['inserted first', [extra, look, tell], 'starts with the step extra'],
  ['inserted between', [look, extra, tell], 'After look it goes on to extra'],
  ['moved', [look, pay, tell], 'After look it goes on to pay'],
  ['given a stop', [{ ...look, stop: { when: 'It is fraud' } }, tell], 'another stop'],
  ['given an approval', [{ ...look, approval: true }, tell], 'another stop, goto or approval'],
  ['given a schema', [{ ...look, schema: { type: 'object' } }, tell], 'another kind of output'],
  ['made a fan-out', [{ ...look, each: [1] }, tell], 'another kind of output'],
])('a retry is refused when a step was %s', (_, current, reason) => {
  expect(why(current)).toContain(reason);
});

test('a step that the run jumped over may be new', () => {
  expect(why([look, extra, tell], 'tell')).toBeUndefined();
});

test('an approval is not reused for other approvers', () => {
  const asking = (approvers: string[]) => [{ ...look, approval: { approvers } }, tell] as Step[];
  const reused = [{ stepId: 'look', nextStepId: null }];
  expect(whyNotReusable(asking(['member']), asking(['member']), reused, 'tell')).toBeUndefined();
  expect(whyNotReusable(asking(['member']), asking(['admin']), reused, 'tell')).toContain('or approval');
});

test('a trusted version takes from an untrusted one only what the same steps gave', () => {
  const gaining = (current: object[]) =>
    whyNotReusable([look, tell], current as Step[], [{ stepId: 'look', nextStepId: null }], 'tell', {
      gainsTrust: true,
    });
  expect(gaining([look, { ...tell, prompt: 'Say' }])).toBeUndefined();
  expect(gaining([{ ...look, prompt: 'Look again' }, tell])).toContain('untrusted version of the step look');
});

test("a fan-out's finished items are reused only by the same list, for the same kind of output", () => {
  const each = { ...pay, each: '{{input.orders}}' };
  const keeping = (changes: object, gainsTrust = false) =>
    whyNotReusable([each] as Step[], [{ ...each, ...changes }] as Step[], [], 'pay', {
      reusesItems: true,
      gainsTrust,
    });
  expect(keeping({ args: { note: 'mended' } })).toBeUndefined();
  expect(keeping({ each: '{{input.ids}}' })).toContain('another `each`');
  expect(keeping({ each: undefined })).toContain('another `each`');
  expect(keeping({ tool: 'billing/refund' })).toContain('another kind of output');
  expect(keeping({ args: { note: 'mended' } }, true)).toContain('untrusted version');
});
