import { LIMITS } from '@forge/domain';
import fc from 'fast-check';
import {
  docx,
  paragraph,
  pptx,
  run,
  shape,
  slideRun,
  slideTable,
  wordTable,
  xlsx,
} from '../../../../../tests/support/documents/office';
import { line, pdf, rows, text } from '../../../../../tests/support/documents/pdf';
import { readDocument } from '.';
import { withHtmlTables, withListNumbers } from './markdown';
import { readPlainText } from './plain-text';

// Each kind of fault, in every format that can have it.

type Format = Parameters<typeof readDocument>[0];
type Made = [Format, string | Buffer | Promise<Buffer>];

const read = async ([format, file]: Made) => readDocument(format, Buffer.from(await file));
const textOf = async (...made: Made) => (await read(made)).chunks.map((chunk) => chunk.text).join('\n');
const slide = (shapes: string) => pptx([{ shapes }]);
const richCell = (runs: string) => xlsx([{ rows: [[{ type: 'inlineStr', xml: `<is>${runs}</is>` }]] }]);
const htmlTable = (cells: string[][]) =>
  `<table>${cells.map((row) => `<tr><td>${row.join('<td>')}`).join('')}</table>`;

it.each<Made>([
  [
    'docx',
    docx(
      paragraph(
        run('Pay ') + run('4', '<w:strike/>') + run('0', '<w:dstrike/>') + run('25', '<w:strike w:val="0"/>'),
      ),
    ),
  ],
  [
    'pptx',
    slide(
      shape(slideRun('Pay ') + slideRun('40', 'strike="sngStrike"') + slideRun('25', 'strike="noStrike"')),
    ),
  ],
  ['xlsx', richCell('<r><t>Pay </t></r><r><rPr><strike/></rPr><t>40</t></r><r><t>25</t></r>')],
  ['html', 'Pay <del>40</del><ins>25</ins>'],
  ['html', 'Pay <span style="text-decoration: line-through">40</span>25'],
  ['html', '<style>.c1{color:red;text-decoration:line-through}</style>Pay <span class="c0 c1">40</span>25'],
  [
    'html',
    '<style>/* Sale */ .price > span { text-decoration-line: line-through }</style><p class=price>Pay <span>40</span>25',
  ],
  ['pdf', pdf(text('Pay 4025', 72, 700) + line(96, 703.5, 109.5, 703.5) + line(72, 698, 92, 698))],
  [
    'pdf',
    pdf({
      content: text('Pay 4025', 72, 700),
      annotations: [{ Subtype: '/StrikeOut', Rect: [96, 697, 109.5, 711] }],
    }),
  ],
])('marks what is struck in %s (%#)', async (...made) => {
  expect(await textOf(...made)).toBe('Pay ~~40~~25');
});

const SCRIPTS = ['10', '6', ' litres for 4,500', '2', ' euros'];
const withRaised = (plain: (text: string) => string, raised: (text: string) => string) =>
  SCRIPTS.map((part, at) => (at % 2 ? raised : plain)(part)).join('');

it.each<Made>([
  ['docx', docx(paragraph(withRaised(run, (part) => run(part, '<w:vertAlign w:val="superscript"/>'))))],
  ['pptx', slide(shape(withRaised(slideRun, (part) => slideRun(part, 'baseline="30000"'))))],
  [
    'xlsx',
    richCell(
      withRaised(
        (part) => `<r><t>${part}</t></r>`,
        (part) => `<r><rPr><vertAlign val="superscript"/></rPr><t>${part}</t></r>`,
      ),
    ),
  ],
  ['html', withRaised(String, (part) => `<sup>${part}</sup>`)],
  ['html', withRaised(String, (part) => `<span style="vertical-align:super">${part}</span>`)],
  [
    'pdf',
    pdf(
      `BT 72 700 Td ${withRaised(
        (part) => `/F 12 Tf 0 Ts (${part}) Tj `,
        (part) => `/F 8 Tf 4 Ts (${part}) Tj `,
      )} ET`,
    ),
  ],
])('keeps a power and a note mark apart from their numbers in %s (%#)', async (...made) => {
  expect(await textOf(...made)).toBe('10^6 litres for 4,500[^2] euros');
});

const FRACTION =
  '<m:oMath><m:f><m:num><m:r><m:t>days</m:t></m:r></m:num><m:den><m:r><m:t>365</m:t></m:r></m:den></m:f></m:oMath>';

it.each<Made>([
  ['docx', docx(paragraph(run('It is ') + FRACTION + run(' of the fee')))],
  ['pptx', slide(shape(slideRun('It is ') + FRACTION + slideRun(' of the fee')))],
  [
    'html',
    'It is <math><semantics><mfrac><mi>days</mi><mn>365</mn></mfrac><annotation>\\frac</annotation></semantics></math> of the fee',
  ],
  [
    'pdf',
    pdf(
      text('It is', 72, 700) +
        text('days', 96, 706, 8) +
        text('365', 97.8, 695, 8) +
        line(96, 703, 113, 703) +
        text('of the fee', 117, 700),
    ),
  ],
])('writes out an equation in %s', async (...made) => {
  expect(await textOf(...made)).toBe('It is days/365 of the fee');
});

it.each<Made>([
  ['html', '3<sup>1</sup>/<sub>2</sub> hours'],
  [
    'docx',
    docx(
      paragraph(
        run('3') +
          run('1', '<w:vertAlign w:val="superscript"/>') +
          run('/') +
          run('2', '<w:vertAlign w:val="subscript"/>') +
          run(' hours'),
      ),
    ),
  ],
])('reads a small fraction in %s', async (...made) => {
  expect(await textOf(...made)).toBe('3 1/2 hours');
});

describe('a table', () => {
  const MERGED = [
    ['Region', 'Depot', '2027', '<'],
    ['^', '^', 'Plan', 'Actual'],
    ['North', 'Leeds', '12', ''],
    ['^', 'York', '', '14'],
  ];
  const ruled =
    rows(
      MERGED.map((row) => row.map((cell) => cell.replace(/[<^]/, ''))),
      [75, 175, 275, 375],
    ) +
    [775, 735, 695].map((y) => line(70, y, 470, y)).join('') +
    line(270, 755, 470, 755) +
    line(170, 715, 470, 715) +
    [70, 170, 270, 470].map((x) => line(x, 695, x, 775)).join('') +
    line(370, 695, 370, 755);

  it.each<Made>([
    ['docx', docx(wordTable(MERGED))],
    ['pptx', slide(slideTable(MERGED))],
    [
      'html',
      '<table><tr><td rowspan=2>Region<td rowspan=2>Depot<td colspan=2>2027<tr><td>Plan<td>Actual<tr><td rowspan=2>North<td>Leeds<td>12<td><tr><td>York<td><td>14</table>',
    ],
    ['pdf', pdf(ruled)],
  ])('in %s has its merged cells wherever they reach, and its blank ones in place', async (...made) => {
    expect((await textOf(...made)).split('\n')).toEqual([
      '| Region | Depot | 2027 Plan | 2027 Actual |',
      '| --- | --- | --- | --- |',
      '| North | Leeds | 12 | |',
      '| North | York | | 14 |',
    ]);
  });

  it('in a sheet has them too', async () => {
    expect(await textOf('xlsx', xlsx([{ rows: [['Fees', '<', '<', '<'], ...MERGED] }]))).toBe(
      'Fees\nRegion: North; Depot: Leeds; 2027 Plan: 12\nRegion: North; Depot: York; 2027 Actual: 14',
    );
  });

  const YEARS = [
    ['Depot', '2026', '', '2027', ''],
    ['', 'Plan', 'Actual', 'Plan', 'Actual'],
    ['York', '20', '21', '22', '23'],
  ];
  it.each<Made>([
    ['docx', docx(wordTable(YEARS))],
    ['html', htmlTable(YEARS)],
    ['pdf', pdf(rows(YEARS, [72, 150, 220, 290, 360]))],
    [
      'pdf',
      pdf(rows(YEARS.slice(0, 1), [72, 185, 0, 325]) + rows(YEARS.slice(1), [72, 150, 220, 290, 360], 740)),
    ],
  ])('in %s gives each column its group, though no cell is merged (%#)', async (...made) => {
    expect(await textOf(...made)).toMatch(
      /^\| Depot \| 2026 Plan \| 2026 Actual \| 2027 Plan \| 2027 Actual \|\n.*\n\| York \| 20 \| 21 \| 22 \| 23 \|$/,
    );
  });

  const LONG = [
    ['Part', 'Wholesale', 'Retail'],
    ...Array.from({ length: 150 }, (_, at) => [`gasket${at}`, `${100 + at}`, `${300 + at}`]),
  ];
  const markdown = [LONG[0]!, ['---', '---', '---'], ...LONG.slice(1)]
    .map((row) => `| ${row.join(' | ')} |`)
    .join('\n');
  it.each<[string, () => Promise<{ chunks: { text: string }[] }>]>([
    ['docx', () => read(['docx', docx(wordTable(LONG))])],
    ['pptx', () => read(['pptx', slide(slideTable(LONG))])],
    ['html', () => read(['html', htmlTable(LONG)])],
    ['markdown', async () => readPlainText(markdown)],
    ['HTML within Markdown', () => read(['markdown', htmlTable(LONG).replaceAll('<tr>', '\n<tr>')])],
    [
      'pdf',
      () =>
        read([
          'pdf',
          pdf(...[0, 40, 80, 120].map((from) => rows(LONG.slice(from, from + 40), [72, 200, 300], 800, 18))),
        ]),
    ],
  ])('in %s has its header in each passage, and each row once', async (_format, reading) => {
    const passages = (await reading()).chunks.map((chunk) => chunk.text.split('\n'));
    expect(passages.length).toBeGreaterThan(2);
    expect(new Set(passages.map(([first]) => first))).toEqual(new Set(['| Part | Wholesale | Retail |']));
    expect(passages.flatMap((lines) => lines.slice(2))).toEqual(markdown.split('\n').slice(2));
  });

  it.each<Format>(['docx', 'csv'])(
    'in %s names the row and the column in each part of a long cell',
    async (format) => {
      const cells = [
        ['Clause', 'Text', 'Fee'],
        ['Notice', 'It goes on and on. '.repeat(150), '15'],
      ];
      const { chunks } = await read([format, format === 'csv' ? cells.join('\n') : docx(wordTable(cells))]);
      expect(chunks.length).toBeGreaterThan(2);
      for (const chunk of chunks) expect(chunk.text).toMatch(/^Clause: Notice; Text: It goes/);
      expect(chunks.at(-1)?.text).toMatch(/; Fee: 15$/);
    },
  );

  it('keeps each cell under its heading, whatever is merged or blank', () => {
    const body = fc.array(fc.tuple(fc.boolean(), fc.option(fc.nat(999)), fc.option(fc.nat(999))), {
      minLength: 1,
    });
    return fc.assert(
      fc.asyncProperty(body, async (drawn) => {
        const given = drawn.map(([merged, ...figures], at) => [
          merged && at > 0 ? '^' : `r${at}`,
          `n${at}`,
          ...figures.map((each) => `${each ?? ''}`),
        ]);
        const lines = (await textOf('docx', docx(wordTable([['A', 'B', 'C', 'D'], ...given]))))
          .split('\n')
          .slice(2);
        expect(
          lines.map((row) =>
            row
              .split('|')
              .slice(1, -1)
              .map((cell) => cell.trim()),
          ),
        ).toEqual(
          given.map(([, ...rest], at) => [
            given.slice(0, at + 1).findLast(([first]) => first !== '^')![0],
            ...rest,
          ]),
        );
      }),
      { seed: 7, numRuns: 30 },
    );
  });
});

describe('a CSV file', () => {
  it.each([
    ['a group over its first column', 'Depot,2026,,2027,\n,Plan,Actual,Plan,Actual\nYork,20,21,22,23'],
    ['a group over its last', 'Depot,,2026,,2027\n,Plan,Actual,Plan,Actual\nYork,20,21,22,23'],
    ['a group over each', 'Depot;2026;2026;2027;2027\nDepot;Plan;Actual;Plan;Actual\nYork;20;21;22;23'],
    [
      'a title, and groups alone in their row',
      'Budget\n\n,2026,,2027,\nDepot,Plan,Actual,Plan,Actual\nYork,20,21,22,23\n',
    ],
  ])('has its header from two rows, with %s', async (_how, file) => {
    expect(await textOf('csv', file)).toMatch(
      /^(Budget\n)?Depot: York; 2026 Plan: 20; 2026 Actual: 21; 2027 Plan: 22; 2027 Actual: 23$/,
    );
  });

  it.each([
    [
      'a column without a name',
      'Item,Colour,\nKettle,red,sold\nPot,blue,',
      'Item: Kettle; Colour: red; sold\nItem: Pot; Colour: blue',
    ],
    [
      'a note above the header',
      'Exported,today\nItem,Net,Gross\nPot,10,12\nPan,20,24',
      'Exported today\nItem: Pot; Net: 10; Gross: 12\nItem: Pan; Net: 20; Gross: 24',
    ],
    [
      'a second table',
      'Item,Net\nPot,10\n\nDepot,Staff\nYork,4',
      'Item: Pot; Net: 10\n\nDepot: York; Staff: 4',
    ],
    [
      'an empty row',
      'Item,Net\nPot,10\n\nLid,n/a\nPan,4',
      'Item: Pot; Net: 10\nItem: Lid; Net: n/a\nItem: Pan; Net: 4',
    ],
    ['a row of units', 'Item,Mass\n,kg\nPot,2', 'Item: Pot; Mass kg: 2'],
    [
      'unlike groups',
      'Depot,2026,,2027,\n,Draft,Actual,Plan,Actual\nYork,1,2,3,4',
      'Depot: York; 2026 Draft: 1; 2026 Actual: 2; 2027 Plan: 3; 2027 Actual: 4',
    ],
    [
      'a group over its first column',
      'Goods,,Price,\nItem,Colour,Net,Gross\nPot,red,1,2',
      'Goods Item: Pot; Goods Colour: red; Price Net: 1; Price Gross: 2',
    ],
    [
      'more titles than rows',
      'Rates\nOf today\nDraft\nItem,Net\nPot,2',
      'Rates\nOf today\nDraft\nItem: Pot; Net: 2',
    ],
    ['no header', 'Pot,10\nPan,20', '| Pot | 10 |\n| --- | --- |\n| Pan | 20 |'],
    ['a cell like a heading', 'Note\n# one', 'Note: # one'],
  ])('names no cell wrongly, with %s', async (_what, file, expected) => {
    expect(await textOf('csv', file)).toBe(expected);
  });
});

describe('a page of HTML', () => {
  it.each([
    ['<input type=checkbox checked> Agree <input type=radio> Refuse', '☒ Agree ☐ Refuse'],
    [
      'Name <input value=Ann><input type=password value=x><select><option>A<option selected>B</select>',
      'Name Ann B',
    ],
    ['<ol type=a start=3><li>x<li value=7>y</ol><ol reversed><li>z<li>w</ol>', 'c. x\ng. y\n\n2. z\n1. w'],
    [
      'CO<sub>2</sub> on the 1<sup>st</sup>, $19<sup>99</sup>, 3 m<sup>2</sup>, 10<sup><a href="#n">4</a></sup>',
      'CO₂ on the 1st, $19.99, 3 m^2, 10[^4]',
    ],
    [
      '1024<sup>3</sup> miles<sup>2</sup> in 2027<sup>1</sup> for $19<sup>12</sup>',
      '1024^3 miles^2 in 2027[^1] for $19[^12]',
    ],
    ['<span style="display:none">0004</span>4 <ruby>返金<rt>へんきん</ruby>', '4 返金'],
    [
      '<math><mn>1</mn><mfrac><mn>1</mn><mn>2</mn></mfrac><mo>+</mo><msqrt><msup><mi>x</mi><mn>2</mn></msup></msqrt></math>',
      '1 1/2 +√(x^2)',
    ],
    [
      '<table><tr><th>A<th>B<tr style="text-decoration:line-through"><td>x<td>1</table>',
      '| A | B |\n| --- | --- |\n| ~~x~~ | ~~1~~ |',
    ],
    [
      '<table><tr><th>A<th>B<tr><td>x<td><table><tr><td>k<td>v<tr><td>y<td>1</table></table>',
      '| A | B |\n| --- | --- |\n| x | (k: y; v: 1) |',
    ],
    ['<table><tr><th>A<th>B<tr><td>x<td>返<br>金</table>', '| A | B |\n| --- | --- |\n| x | 返金 |'],
    ['<style>.key{display:none}</style><span class=key>0004</span>4', '4'],
    [
      '<style>.a,div{display:none}@media (min-width:9px){.a{display:inline}.b{display:none}}@media print{.b{text-decoration:line-through}}p:frob .b{display:none}</style><div><span class=a>x</span> <span class=b>y</span></div>',
      'x y',
    ],
    [
      '<p style="display:flex"><span>Fee</span><span>12</span><span>34</span><span>.50</span>',
      'Fee 12; 34.50',
    ],
    ['<span role=checkbox aria-checked=true></span>Agree', '☒ Agree'],
  ])('shows %s', async (html, expected) => {
    expect(await textOf('html', html)).toBe(expected);
  });

  it('names its pictures and frames', async () => {
    expect(
      await read(['html', '<img alt="Sales by year"><img width=16> Hello<iframe src=x></iframe>']),
    ).toMatchObject({
      chunks: [{ text: '[Picture: Sales by year] Hello' }],
      unread: ['1 picture is not read.', '1 embedded page is not read.'],
    });
  });

  it('keeps the order of very many paragraphs', async () => {
    const numbers = Array.from({ length: 500 }, (_, at) => `n${at}`);
    expect((await textOf('html', `<p>${numbers.join('<p>')}`)).split(/\s+/)).toEqual(numbers);
  });

  it('is refused if its cells span past the limit', async () => {
    const html = `<table><tr>${'<td colspan=1000 rowspan=0>x'.repeat(60)}${'<tr>'.repeat(100)}</table>`;
    await expect(read(['html', html])).rejects.toThrow(`limit of ${LIMITS.tableCells} cells`);
  });
});

it('names the pictures in Markdown, and indexes none of their bytes', () => {
  expect(readPlainText('See ![plan](data:image/png;base64,iVBORw0KGgo=).')).toMatchObject({
    chunks: [{ text: 'See ![plan]().' }],
    unread: ['1 picture is not read.'],
  });
});

describe('Markdown', () => {
  const CODE = '```html\n<table><tr><td>a<td>b</table>\n1. a\n1. b\n```';

  it.each([
    [
      '1. a\n1. b\n   1. c\n   1. d\n\n   More\n1. e\n\nText\n\n1. f',
      '1. a\n2. b\n   1. c\n   2. d\n\n   More\n3. e\n\nText\n\n1. f',
    ],
    ['4. a\n7. b', '4. a\n7. b'],
    [CODE, CODE],
    ['Write `<table>` first.\n<table>\n<tr>', 'Write `<table>` first.\n<table>\n<tr>'],
    [
      'Fees\n<table>\n<tr><th>A<th>B\n\n<tr><td colspan=2>x\n<tr><td>y<td>10<sup>6</sup>\n</table>\nEnd',
      'Fees\n\n| A | B |\n| --- | --- |\n| x |\n| y | 10^6 |\n\nEnd',
    ],
  ])('%j is read as it is shown', async (written, expected) => {
    expect(await textOf('markdown', written)).toBe(expected);
  });

  it('loses no line, whatever its fences and lists', () => {
    const lines = fc.array(fc.constantFrom('```', '~~~~', '1. a', '  1. b', '', 'text', '- c', '</table>'));
    const bare = (all: string) => all.replace(/\d+/g, '');
    fc.assert(
      fc.property(lines, (all) => {
        expect(bare(withHtmlTables(withListNumbers(all.join('\n')), () => ''))).toBe(bare(all.join('\n')));
      }),
      { seed: 18 },
    );
  });
});
