import { decodeText } from '@forge/domain';
import { readTable, viewOf } from './reading';

it('never shows HTML as anything but text', () => {
  const types = ['text/html', 'application/xhtml+xml', 'image/svg+xml', 'application/pdf'];
  expect(types.map(viewOf)).toEqual(['text', 'text', 'image', undefined]);
});

it.each([
  ['plain', Buffer.from('name,total\nCafé,"1,5"\n')],
  ['with a mark, semicolons and blank lines', Buffer.from('\ufeff\r\nname;total\r\n\r\nCafé;1,5\r\n')],
])('reads a table saved %s', (_, bytes) => {
  expect(readTable(decodeText(bytes), 10).rows).toEqual([
    ['name', 'total'],
    ['Café', '1,5'],
  ]);
});

it('counts the rows that it leaves out', () => {
  expect(readTable('a\n1\n2\n3', 2)).toEqual({ rows: [['a'], ['1']], total: 4 });
});
