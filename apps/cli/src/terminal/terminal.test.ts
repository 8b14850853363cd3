import fc from 'fast-check';
import { relativeTime, timeTaken } from './format';
import { aligned } from './table';
import { render, safeJson, styled } from './text';

const pieces = ['\x1b', '[', ']', '2J', '\x07', '\x9b', '\r', '\b', '\x7f', '\u202e', '\n', '\t', 'é', '😀'];
const hostile = fc.string({ unit: fc.constantFrom(...pieces) });
const acts = (text: string) => /\p{Cc}|\u202e/u.test(text.replace(/[\n\t]/g, ''));

it('lets no text act on the terminal, and loses nothing from JSON', () => {
  fc.assert(
    fc.property(hostile, hostile, (a, b) => {
      expect(acts(render([a, styled('red', b)], false))).toBe(false);
      expect(acts(safeJson({ [a]: b }, 2))).toBe(false);
      expect(JSON.parse(safeJson({ [a]: b }))).toEqual({ [a]: b });
    }),
    { seed: 1 },
  );
});

it('adds only its own colours', () => {
  expect(render(styled('red', 'a\x1b[32mb'), true)).toBe('\x1b[31mab\x1b[39m');
});

it('aligns wide characters, keeps a row on one line, and cuts only the last column', () => {
  const rows = [
    ['日本語', 'one\ntwo'],
    ['abc', 'x'.repeat(100)],
    ['z', ''],
  ];
  expect(render(aligned(rows, 40), false)).toBe(`日本語  one two\nabc     ${'x'.repeat(31)}…\nz`);
});

it.each([
  [0, 'now', '0s'],
  [250, 'now', '250ms'],
  [3200, '3s ago', '3.2s'],
  [125_400, '2m ago', '2m5s'],
  [3 * 86_400_000 + 3_700_000, '3d ago', '3d1h'],
])('words %d ms as "%s" and "%s"', (ms, relative, taken) => {
  const [startedAt, endedAt] = [new Date(0).toISOString(), new Date(ms).toISOString()];
  expect([relativeTime(startedAt, ms), timeTaken({ startedAt, endedAt })]).toEqual([relative, taken]);
});
