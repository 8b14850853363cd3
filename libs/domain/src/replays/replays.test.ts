import fc from 'fast-check';
import type { Json } from '../values/json';
import { findAnswer } from './answers';
import { differenceOfStop, stopOfReplay } from './compare';
import { changedFields, isSameValue } from './fields';
import { countFindings, hasReplayPassed, replayOutcomeOf, verdictOfReplay } from './names';
import { nameItems } from './places';

const SEEDED = { seed: 22, numRuns: 200 };

describe('nameItems', () => {
  it.each([
    ['a sorted list', [1, 2, 3], [3, 1, 2], ['2', '0', '1']],
    ['a filter that lets one more through', [1, 3], [1, 2, 3], ['0', '+1', '1']],
    ['equal items', ['a', 'a'], ['a', 'a', 'a'], ['0', '1', '+2']],
    [
      'items that gained a field',
      [{ n: 1 }, { n: 2 }],
      [
        { n: 1, k: 0 },
        { n: 2, k: 0 },
      ],
      ['0', '1'],
    ],
    ['a new item where an old one has moved', [1, 2], [9, 1], ['+0', '0']],
  ])('pairs %s', (_case, recorded, values, names) =>
    expect(nameItems(recorded as Json[], values as Json[])).toEqual(names),
  );

  it('never gives two items one name', () =>
    fc.assert(
      fc.property(
        fc.array(fc.nat(4)),
        fc.array(fc.nat(4)),
        (a, b) => new Set(nameItems(a, b)).size === b.length,
      ),
      SEEDED,
    ));
});

describe('changedFields', () => {
  it('looks into a body that is JSON text', () =>
    expect(
      changedFields(
        { url: 'a', body: '{"lines":[{"n":1}]}' },
        { url: 'a', body: '{"lines":[{"n":2}],"to":null}' },
      ),
    ).toEqual([
      { path: 'body.lines[0].n', before: 1, after: 2 },
      { path: 'body.to', after: null },
    ]));

  it('shows a long text from where it differs', () => {
    const [change] = changedFields(
      `${'a'.repeat(9000)}X${'b'.repeat(9000)}`,
      `${'a'.repeat(9000)}Y${'b'.repeat(9000)}`,
    );
    expect([change?.before, change?.after]).toEqual([
      expect.stringContaining('aXb'),
      expect.stringContaining('aYb'),
    ]);
    expect(JSON.stringify(change).length).toBeLessThan(2100);
  });

  it('finds something exactly when two values differ', () => {
    const value = fc.oneof(
      fc.jsonValue({ maxDepth: 2 }),
      fc.constantFrom('{"a":1}', '{ "a": 1 }', { a: 1 }, [], {}),
    );
    fc.assert(
      fc.property(
        value,
        value,
        (a, b) => (changedFields(a as Json, b as Json).length === 0) === isSameValue(a, b),
      ),
      SEEDED,
    );
  });
});

describe('findAnswer', () => {
  const call = (n: number, more: object = {}): any => ({
    key: 'turn:0',
    name: 'billing/x',
    request: { type: 'tool', args: { n } },
    repeatable: false,
    ...more,
  });
  const find = (calls: any[], asked: any, earlier: any[] = []) =>
    findAnswer({ calls, input: null }, asked, { calls: earlier, input: null });

  it('gives each of several equal writes its own answer, and a further one none', () => {
    const calls = [call(1, { result: 'first' }), call(2), call(1, { result: 'second' })];
    expect(find(calls, call(1), [call(1)])?.call.result).toBe('second');
    expect(find(calls, call(1), [call(1), call(1)])).toBeUndefined();
  });

  it('answers a write with other arguments, and never such a read', () => {
    expect(find([call(1)], call(2))?.isExact).toBe(false);
    expect(find([call(1, { repeatable: true })], call(2))).toBeUndefined();
  });

  it('tells a statement that may write from the same in a read-only transaction', () => {
    const statement = (writes: boolean) =>
      call(0, {
        request: { type: 'sql', sql: { database: 'a', query: 'SELECT pay()', params: [] }, writes },
      });
    expect([true, false].map((writes) => find([statement(true)], statement(writes))?.isExact)).toEqual([
      true,
      false,
    ]);
  });

  it('goes by what was asked for before an approver edited it', () =>
    expect(
      find([call(0, { request: { type: 'tool', args: { n: 9 }, firstArgs: { n: 1 } } })], call(1))?.isExact,
    ).toBe(true));
});

it('counts a finding once for each run, and passes only what was proved the same', () => {
  const [pay, lacks] = [
    { kind: 'effect', summary: 'would now pay' },
    differenceOfStop(stopOfReplay('was stopped', 'Why.\nMore.')),
  ] as const;
  expect(lacks).toMatchObject({ summary: 'was stopped', fields: [{ after: 'Why.\nMore.' }] });
  expect(
    countFindings([[lacks], [pay, pay, lacks]]).map(({ count, summary }) => `${count} ${summary}`),
  ).toEqual(['1 would now pay', '2 was stopped']);
  expect([[], [lacks], [lacks, pay]].map(replayOutcomeOf)).toEqual(['same', 'unknown', 'changed']);

  const tally = { total: 200, same: 196, changed: 3, unknown: 1, pending: 0 };
  expect(verdictOfReplay('finished', tally)).toBe(
    '3 of 200 runs would change. 1 more could not be followed to the end.',
  );
  expect([hasReplayPassed('finished', tally), hasReplayPassed('cancelled', { same: 2, total: 2 })]).toEqual([
    false,
    false,
  ]);
  expect([0, 1].map((total) => hasReplayPassed('finished', { same: total, total }))).toEqual([false, true]);
});
