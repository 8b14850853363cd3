import fc from 'fast-check';
import { splitAtLoneClose, ThinkTags } from './think-tags';

function split(pieces: string[]) {
  const tags = new ThinkTags();
  const parts = [...pieces.map((piece) => tags.push(piece)), tags.end()];
  return {
    text: parts.map(({ text }) => text).join(''),
    reasoning: parts.map(({ reasoning }) => reasoning).join(''),
  };
}

it.each([
  ['<think>a</think>\n\nb ', 'b ', 'a'],
  ['\n<think>a</think> <think>b</think>c', 'c', 'ab'],
  ['<think>never closed</thi', '', 'never closed</thi'],
  ['Write <think>a</think> first', 'Write <think>a</think> first', ''],
  ['  <thing>', '  <thing>', ''],
  [' <thin', ' <thin', ''],
])('reads %j as the reply %j', (reply, text, reasoning) => {
  expect(split([reply])).toEqual({ text, reasoning });
});

it('reads a reply the same wherever its stream is split', () => {
  const words = fc.array(fc.constantFrom('<think>', '</think>', '<', '</', 'think>', ' ', '\n', 'word'), {
    maxLength: 10,
  });
  fc.assert(
    fc.property(words, fc.integer({ min: 1, max: 9 }), (parts, size) => {
      const reply = parts.join('');
      expect(split(reply.match(new RegExp(`[^]{1,${size}}`, 'g')) ?? [])).toEqual(split([reply]));
    }),
    { seed: 13, numRuns: 1000 },
  );
});

it.each(['The tag </think> closes it.', 'Like this:\n<think>\na\n</think>\nb'])(
  'leaves %j whole',
  (reply) => {
    expect(splitAtLoneClose(reply)).toBeUndefined();
  },
);
