import { formatCost } from '@forge/domain';
import { formatRelative, formatSpan } from './format';

test.each([
  [-5, '0ms'],
  [999.6, '1s'],
  [1550, '1.5s'],
  [59_999, '59s'],
  [60_000, '1m'],
  [3_599_999, '59m 59s'],
  [90_000_000, '1d 1h'],
])('%d ms is written %s', (ms, words) => expect(formatSpan(ms)).toBe(words));

test.each([
  [-59_000, 'just now'],
  [900, 'just now'],
  [40_000, 'in under a minute'],
  [-119_000, '1 minute ago'],
  [2 * 86_400_000, 'in 2 days'],
])('%d ms from now is %s', (ms, words) => expect(formatRelative(ms)).toBe(words));

test('an unknown cost is not shown as free', () => {
  expect([null, 0].map(formatCost)).toEqual(['unknown', '$0.00']);
});
