import { partOf } from './page-part';

it('cuts a table between rows, and gives each part its header', () => {
  const header = '| Part | Price |\n| --- | --- |\n';
  const rows = Array.from({ length: 30 }, (_, at) => `| P-${at} | ${1000 + at} |`);
  const page = `Prices\n\n${header}${rows.join('\n')}\n\nEnd`;
  const parts: string[] = [];
  for (let offset = 0; offset >= 0;) {
    parts.push(partOf(page, offset, 100));
    offset = Number(/offset (\d+)\.\]$/.exec(parts.at(-1)!)?.[1] ?? -1);
  }
  expect(parts.filter((part) => part.includes('P-') && !part.includes(header))).toEqual([]);
  expect(parts.flatMap((part) => part.match(/^\| P-.*/gm) ?? [])).toEqual(rows);
});

it('cuts prose, and a row that is longer than a part, where it is asked to', () => {
  expect(partOf('one two\nthree', 2, 8)).toMatch(/^e two\nth\n\n\[Characters 2 to 10 of 13/);
  expect(partOf('| A |\n| --- |\n| 123456789 |', 14, 4)).toMatch(/^\| A \|\n\| --- \|\n\| 12\n\n.*offset 18/);
});
