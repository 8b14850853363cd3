import { completionsOf } from './completions';

it.each([
  ['1 + formatt', ['formatTime(']],
  ['input.list.so', ['.sort()', '.sortBy(']],
  ["'a'.tri", ['.trim()']],
  ['base64.e', ['base64.encode(', '.endsWith(', '.extract(', '.exists(', '.exists_one(']],
  ['steps.fi', ['steps.first', '.filter(']],
  ['steps.first', []],
  ["'say no", []],
  ['1.', []],
  ['1 + ', []],
])('completes %j', (before, texts) => {
  expect(completionsOf(before, [['steps.first', '']]).map(({ text }) => text)).toEqual(texts);
});
