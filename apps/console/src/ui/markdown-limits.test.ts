import { isSafeToParse } from './markdown-limits';

test('a long, ordinary reply is parsed', () => {
  const section =
    '## Title\n\n- **One** [link](/a)\n  - _two_\n\n> Quote\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n';
  expect(isSafeToParse(`${'-'.repeat(300)}\n${section.repeat(150)}`)).toBe(true);
});

test.each([
  ['nested emphasis', `${'*a **a '.repeat(1300)}b${' a** a*'.repeat(1300)}`],
  ['nested brackets', '['.repeat(9000) + ']'.repeat(9000)],
  ['nested quotes', '>'.repeat(9000)],
  ['nested lists', '- 1. '.repeat(3000)],
  ['a huge table', `a|b\n-|-\n${'1|2\n'.repeat(4500)}`],
  ['a long text', 'word '.repeat(5000)],
])('%s stays plain', (_, text) => expect(isSafeToParse(text)).toBe(false));
