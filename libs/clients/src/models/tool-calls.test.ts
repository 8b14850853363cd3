import fc from 'fast-check';
import { ToolCallCollector, type ToolCallDelta } from './tool-calls';

function collect(deltas: ToolCallDelta[]) {
  const collector = new ToolCallCollector();
  for (const delta of deltas) collector.add(delta);
  return collector.finish();
}

const part = (place: Pick<ToolCallDelta, 'index' | 'id'>, args: any, name?: string): ToolCallDelta => ({
  ...place,
  function: { name, arguments: args },
});

it.each<[string, ToolCallDelta[]]>([
  [
    'interleaved by index',
    [
      part({ index: 0, id: 'a' }, '{"n"', 'pay'),
      part({ index: 1, id: 'b' }, '{"n"', 'pay'),
      part({ index: 0 }, ':1}'),
      part({ index: 1 }, ':2}'),
    ],
  ],
  [
    'with no index',
    [part({ id: 'a' }, '{"n"', 'pay'), part({}, ':1}'), part({ id: 'b' }, '{"n"', 'pay'), part({}, ':2}')],
  ],
  [
    'all at index 0',
    [
      part({ index: 0, id: 'a' }, '{"n":1}', 'pay'),
      part({ index: 0, id: 'b' }, '{"n"', 'pay'),
      part({ index: 0 }, ':2}'),
    ],
  ],
  ['with no ids', [part({ index: 0 }, '{"n":1}', 'pay'), part({ index: 1 }, '{"n":2}', 'pay')]],
  ['with neither', [part({}, '{"n":1}', 'pay'), part({}, '{"n":2}', 'pay')]],
  [
    'with one id for both',
    [part({ index: 0, id: 'a' }, '{"n":1}', 'pay'), part({ index: 1, id: 'a' }, '{"n":2}', 'pay')],
  ],
  [
    'with id and name on every fragment',
    [part({ id: 'a' }, '{"n"', 'pay'), part({ id: 'a' }, ':1}', 'pay'), part({ id: 'b' }, '{"n":2}', 'pay')],
  ],
  ['with objects as arguments', [part({ id: 'a' }, { n: 1 }, 'pay'), part({ id: 'b' }, { n: 2 }, 'pay')]],
  [
    'when one is repeated whole',
    [
      part({ id: 'a' }, '{"n":1}', 'pay'),
      part({ id: 'a' }, '{"n":1}', 'pay'),
      part({ id: 'b' }, '{"n":2}', 'pay'),
    ],
  ],
  [
    'after blank arguments',
    [part({ id: 'a' }, '{}', 'pay'), part({}, '{"n":1}'), part({ id: 'b' }, '{"n":2}', 'pay')],
  ],
])('tells two calls apart %s', (_how, deltas) => {
  const calls = collect(deltas);
  expect(calls).toEqual(
    [1, 2].map((n) => ({ id: expect.stringMatching(/^\w+$/), name: 'pay', args: { n } })),
  );
  expect(calls[0]!.id).not.toBe(calls[1]!.id);
});

it.each([
  ['', {}],
  [' ', {}],
  ['null', {}],
  [undefined, {}],
  [JSON.stringify('{"n":1}'), { n: 1 }],
  ['{"id":12345678901234567890}', { id: { numeral: '12345678901234567890' } }],
])('reads the arguments %j as %j', (text, args) => {
  expect(collect([part({ id: 'a' }, text, 'pay')])).toEqual([{ id: 'a', name: 'pay', args }]);
});

it.each(['{"n": 1', '[1]', '7', 'pay him'])('marks the arguments %j as unreadable', (text) => {
  expect(collect([part({ id: 'a' }, text, 'pay')])).toMatchObject([
    { args: {}, argsError: `The arguments are not a JSON object: ${text}` },
  ]);
});

it('recovers any calls, however they are split and indexed', () => {
  const text = fc.string({ unit: fc.constantFrom('{', '}', '"', '\\', ' ', 'é') });
  const args = fc.dictionary(text, fc.oneof(text, fc.record({ inner: text })), { maxKeys: 3 });
  const calls = fc.array(fc.record({ name: fc.constantFrom('pay', 'look'), args }), { maxLength: 4 });
  const indexing = fc.constantFrom(
    (at: number) => at,
    () => 0,
    () => undefined,
  );
  fc.assert(
    fc.property(calls, indexing, fc.integer({ min: 1, max: 9 }), (wanted, indexOf, size) => {
      const deltas = wanted.flatMap(({ name, args }, at) => {
        const pieces = JSON.stringify(args).match(new RegExp(`.{1,${size}}`, 'g'))!;
        const index = indexOf(at);
        return [part({ index, id: `c${at}` }, '', name), ...pieces.map((piece) => part({ index }, piece))];
      });
      expect(collect(deltas)).toEqual(wanted.map((call, at) => ({ ...call, id: `c${at}` })));
    }),
    { seed: 23, numRuns: 500 },
  );
});
