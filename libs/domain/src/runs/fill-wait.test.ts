import { readDefinitions } from '../definitions';
import { emptyScope } from '../values';
import { fillWait } from './fill-wait';

const scope = (input: string | number) => ({ ...emptyScope({}, input), now: new Date('2027-01-01') });

it.each([
  ['{{input}}m', 1.5, { wait: '1.5m' }],
  ['{{input}}', '-30s', { wait: '0s' }],
  [{ until: '{{input}}' }, '2027-03-14 09:00+01:00\n', { until: '2027-03-14T08:00:00.000Z' }],
  [{ event: 'paid', timeout: '{{input}}d' }, 2, { event: 'paid', timeout: '2d' }],
])('fills %j with %j', (wait, input, filled) => {
  expect(fillWait(wait, scope(input))).toEqual(filled);
});

it.each([
  ['{{input}}', 30, '"30" is not a duration'],
  [{ until: '{{input}}' }, '2027-03-14T09:00:00', 'with its zone'],
  [{ until: '{{input}}' }, '', 'not a real date'],
  [{ until: '{{input}}' }, '2207-03-14T09:00:00Z', 'further off than the limit'],
])('refuses %j with %j', (wait, input, message) => {
  expect(() => fillWait(wait, scope(input))).toThrow(message);
});

it.each([
  ['soon', 'write a duration'],
  ['{{nope}}', 'no variable "nope"'],
  [{ until: 'tomorrow' }, 'not a real date'],
  [{ until: '{{steps.nope}}' }, 'no step "nope"'],
  [{ until: '{{input}}', timeout: '1h' }, 'unknown field "timeout"'],
  [{ event: 'paid', timeout: '0s' }, 'longer than zero'],
])('does not save the wait %j', (wait, message) => {
  const text = JSON.stringify({ kind: 'workflow', name: 'w', steps: [{ id: 'a', wait }] });
  expect(readDefinitions([{ path: 'w.json', text }]).problems).toMatchObject([
    { message: expect.stringContaining(message) },
  ]);
});
