import {
  box,
  japanese,
  line,
  pdf,
  picture,
  rightToLeft,
  rows,
  smallDigit,
  type TestPage,
  text,
  unnamed,
  wrapped,
} from '../../../../../../tests/support/documents/pdf';
import { readDocument } from '..';

const read = async (...pages: (string | TestPage)[]) => readDocument('pdf', await pdf(...pages));
const textOf = async (...pages: (string | TestPage)[]) =>
  (await read(...pages)).chunks.map((chunk) => chunk.text).join('\n');
const lines = (all: string[], x = 72) =>
  rows(
    all.map((each) => [each]),
    [x],
    760,
    14,
  );

const REFUND = '95d48be082cd8cdc93fa';

it.each([
  [
    'a word printed twice',
    text('Days: 15', 72, 700) + text('Note', 72, 600) + text('Days: 15', 72.3, 700.3),
    'Days: 15\n\nNote',
  ],
  [
    'each letter printed twice',
    'BT /F 12 Tf 72 700 Td [(1) 530 (1) 26 (1) 530 (1) 26 (5) 530 (5) 26 ( fill)] TJ ET',
    '115 fill',
  ],
  ['Japanese', japanese(REFUND), '返金は五日'],
  ['Japanese that runs down', japanese(REFUND, 'V'), '返金は五日'],
  [
    'Hebrew with a number and brackets',
    rightToLeft([...'(סמ םע) םילקש 120 רזחה'], 700),
    'החזר 120 שקלים (עם מס)',
  ],
  [
    'Hebrew inside English',
    rightToLeft([...'say םלוע םולש now, or later'], 700),
    'say שלום עולם now, or later',
  ],
  [
    'Arabic with a ligature',
    rightToLeft(
      ['15', ' ', 'م', 'لا', 'س'].flatMap((each) => (each === '15' ? [...each] : each)),
      700,
    ),
    'سلام 15',
  ],
  [
    'a turned page',
    `0 1 -1 0 595 0 cm ${rows(
      [
        ['A', 'B'],
        ['', '1'],
      ],
      [72, 200],
      500,
    )}`,
    '| A | B |\n| --- | --- |\n| | 1 |',
  ],
  ['nothing that lies outside the page', text('Seen', 72, 700) + text('Cut off', 700, 700), 'Seen'],
  [
    'a list, which is no table',
    rows(
      [
        ['1.', 'Pack'],
        ['2.', 'Ship'],
      ],
      [72, 100],
      760,
      14,
    ),
    '1. Pack\n2. Ship',
  ],
  ['a sum, which is no fraction', lines(['120', '450']) + line(72, 757, 92, 757), '120\n450'],
  [
    "a font's own raised and lowered digits",
    text('10', 72, 700) +
      smallDigit('^', 85.4, 700) +
      text(' litres of CO', 90.2, 700) +
      smallDigit('_', 152.2, 700),
    '10^6 litres of CO₂',
  ],
  [
    'a soft hyphen beside the one that shows it',
    rightToLeft([...'ask for reim\u00ad-'], 700) + text('bursement now', 72, 686),
    'ask for reimbursement\nnow',
  ],
  [
    'boxes that are only drawn',
    box(72, 698, 11, 11) +
      line(73, 699, 82, 708) +
      text('Insured', 88, 700) +
      box(172, 698, 11, 11) +
      text('Fragile', 188, 700) +
      box(272, 698, 11, 11) +
      text('X', 273.5, 699) +
      text('Cold', 288, 700),
    '☒ Insured ☐ Fragile ☒ Cold',
  ],
  [
    "no box to tick in a chart's key, or in boxes for letters",
    `0 0 1 rg ${box(72, 698, 11, 11, 'B')} 0 g ${text('Sales', 88, 700)}${box(200, 698, 11, 11)}${box(211, 698, 11, 11)}`,
    'Sales',
  ],
  [
    'two addresses side by side',
    wrapped([['Ann Lee\n1 High St', 'Bo Chan\n2 Low Rd']], [72, 300], 0),
    'Ann Lee\n1 High St\nBo Chan\n2 Low Rd',
  ],
  [
    'items of several lines, which are no table',
    wrapped(
      [
        ['1.', 'Pack the parcel\nWith care'],
        ['2.', 'Ship it\nBy sea'],
      ],
      [72, 100],
      0,
      0,
    ),
    '1. Pack the parcel\nWith care\n2. Ship it\nBy sea',
  ],
])('reads %s', async (_what, content, expected) => {
  expect(await textOf(content)).toBe(expected);
});

it('joins broken words, keeps compounds, and can be searched for either', async () => {
  const { chunks } = await read(
    lines(['Ask for reim-', 'bursement, if self-', 'employed, by the cut-', 'off. The cut-off is in Sep-']),
    lines(['tember.', 'Mind it.']),
  );
  expect(chunks).toMatchObject([
    {
      text: 'Ask for reimbursement,\nif self-employed,\nby the cut-off.\nThe cut-off is in September.',
      aliases: 'reim bursement Sep tember',
    },
    { text: 'Mind it.' },
  ]);
});

describe('a table', () => {
  const LEDGER = [
    ['Entry', 'Debit', 'Credit'],
    ['Rent', '900', ''],
    ['Refund', '', '120'],
    ['Power', '75', ''],
  ];
  const XS = [72, 220, 340];
  it.each([
    ['without lines', rows(LEDGER, XS)],
    [
      'drawn column by column',
      XS.map((x, at) =>
        rows(
          LEDGER.map((row) => [row[at]!]),
          [x],
        ),
      ).join(''),
    ],
    [
      'with figures to the right of their headings',
      rows(LEDGER.slice(0, 1), XS) + rows(LEDGER.slice(1), [72, 260, 385], 740),
    ],
    [
      'with lines only between its columns',
      rows(LEDGER, XS) +
        [775, 755, 690].map((y) => line(70, y, 440, y)).join('') +
        [210, 330].map((x) => line(x, 690, x, 775)).join(''),
    ],
    ['under a running header', rows([['Accounts', 'Page 1']], [72, 340], 795) + rows(LEDGER, XS)],
  ])('%s has each figure under its heading', async (_how, content) => {
    expect(await textOf(content)).toMatch(
      /(^|\n\n)\| Entry \| Debit \| Credit \|\n.*\n\| Rent \| 900 \| \|\n\| Refund \| \| 120 \|\n\| Power \| 75 \| \|$/,
    );
  });

  describe('with cells of several lines', () => {
    const PLANS = [
      ['Plan', 'Covers', 'Limit', 'Fee'],
      ['Basic', 'Parcels inside the United\nKingdom and Northern\nIreland', '500', '12.00'],
      ['Europe and\nOverseas', 'All claims made within\n30 days', '', '25.50'],
      ['Max', 'Everything', '9,000', ''],
    ];
    const PLACES = [72, 160, 330, 400];
    const asTable = (cells: string[][]) =>
      cells
        .map((row) => `| ${row.join(' | ')} |`.replace(/\s+/g, ' '))
        .toSpliced(1, 0, `|${' --- |'.repeat(cells[0]!.length)}`)
        .join('\n');

    it.each([
      ['at the top', wrapped(PLANS, PLACES, 0)],
      ['in columns that lie close', wrapped(PLANS, [72, 152, 300, 345], 0)],
      ['in the middle', wrapped(PLANS, PLACES, 0.5)],
      ['at the bottom', wrapped(PLANS, PLACES, 1)],
      ['with no room between rows', wrapped(PLANS, PLACES, 0, 0)],
      [
        'with lines only between columns',
        wrapped(PLANS, PLACES, 0.5) +
          [775, 755, 640].map((y) => line(70, y, 440, y)).join('') +
          [155, 325, 395].map((x) => line(x, 640, x, 775)).join(''),
      ],
      [
        'drawn line by line',
        wrapped(PLANS, PLACES, 0)
          .split('\n')
          .filter(Boolean)
          .sort((a, b) => Number(b.split(' ')[5]) - Number(a.split(' ')[5]))
          .join('\n'),
      ],
    ])('keeps each in one row: %s', async (_how, content) => {
      expect(await textOf(content)).toBe(asTable(PLANS));
    });

    it('reads a justified line as one, and takes no header from the page before', async () => {
      const terms =
        rows([['Term', 'Meaning']], [72, 200]) +
        rows([['Force', 'Majeure']], [72, 125], 740) +
        text('Event of any kind', 72, 726) +
        text('A flood', 200, 740) +
        rows([['Goods', 'What is sent']], [72, 200], 706);
      expect((await read(rows(LEDGER, [72, 200, 340]), terms)).chunks[1]?.text).toBe(
        asTable([
          ['Term', 'Meaning'],
          ['Force Majeure Event of any kind', 'A flood'],
          ['Goods', 'What is sent'],
        ]),
      );
    });

    it('joins no rows for their lower case, where the drawing shows the cells', async () => {
      const cells = [
        ['Item', 'Use', 'Sum'],
        ['long bolts', 'for the\nback wheel', '4'],
        ['nuts', 'spare', ''],
      ];
      expect(await textOf(wrapped(cells, [72, 200, 300], 0))).toBe(asTable(cells));
    });

    it("leaves a group's title out of the row under it", async () => {
      const content = rows(
        [
          ['Item', 'Sum'],
          ['Assets', ''],
          ['Cash', '120'],
          ['Stock', '30'],
        ],
        [72, 200],
        760,
        14,
      );
      expect(await textOf(content)).toContain('| Assets | |\n| Cash | 120 |');
    });
  });

  it('without lines has a merged cell in each row that it stands beside', async () => {
    const content =
      text('Region', 72, 750) +
      rows([['2026', '2027']], [200, 340], 760) +
      rows([['Plan', 'Actual', 'Plan', 'Actual']], [200, 270, 340, 410], 740) +
      text('North', 72, 710) +
      rows(
        [
          ['1', '2', '3', '4'],
          ['5', '6', '7', '8'],
        ],
        [200, 270, 340, 410],
        720,
      ) +
      rows([['South', '9']], [72, 410], 680);
    expect((await textOf(content)).split('\n').toSpliced(1, 1)).toEqual([
      '| Region | 2026 Plan | 2026 Actual | 2027 Plan | 2027 Actual |',
      '| North | 1 | 2 | 3 | 4 |',
      '| North | 5 | 6 | 7 | 8 |',
      '| South | | | | 9 |',
    ]);
  });

  it('goes on overleaf, also where a column is blank there', async () => {
    const { chunks } = await read(
      rows(LEDGER, XS),
      rows(
        [
          ['Grant', '', '50'],
          ['Gift', '', '5'],
        ],
        XS,
      ),
    );
    expect(chunks[1]?.text).toBe(
      '| Entry | Debit | Credit |\n| --- | --- | --- |\n| Grant | | 50 |\n| Gift | | 5 |',
    );
  });

  it('does not lend its header to another table overleaf', async () => {
    const { chunks } = await read(
      rows(LEDGER, XS),
      rows(
        [
          ['Depot', 'Staff', 'Vans'],
          ['York', '4', '2'],
        ],
        XS,
      ),
    );
    expect(chunks[1]?.text).toMatch(/^\| Depot \| Staff \| Vans \|/);
  });
});

it.each(['one after the other', 'line by line'])(
  'reads down columns of prose that are drawn %s',
  async (how) => {
    const [left = [], right = []] = ['left', 'right'].map((side) =>
      Array.from({ length: 6 }, (_, at) => `this is line ${at} of the column on the ${side}`),
    );
    const content =
      how === 'line by line'
        ? rows(
            left.map((each, at) => [each, right[at]!]),
            [72, 320],
            760,
            14,
          )
        : lines(left) + lines(right, 320);
    expect((await textOf(content)).split(/\n+/)).toEqual([...left, ...right]);
  },
);

it("puts a form's values beside their labels, but no password or hidden field", async () => {
  const field = (T: string, y: number, more: object) => ({
    Subtype: '/Widget',
    FT: '/Tx',
    T,
    F: 4,
    Rect: [170, y - 6, 400, y + 14],
    ...more,
  });
  const box = (T: string, x: number, AS: string) =>
    field(T, 0, { FT: '/Btn', AS, Rect: [x, 638, x + 12, 650] });
  const content =
    text('Supplier name: ________________', 72, 730) +
    text('PIN:', 72, 700) +
    rows([['Rail', 'Sea']], [88, 188], 640);
  const annotations = [
    field('name', 730, { V: 'Northwind Traders', Rect: [154, 724, 400, 744] }),
    field('pin', 700, { V: '1234', Ff: 1 << 13 }),
    field('internal', 670, { V: 'x', F: 2 }),
    box('rail', 72, '/Off'),
    box('sea', 172, '/Yes'),
    { Subtype: '/Text', Contents: 'Check this', Rect: [0, 0, 9, 9] },
  ];
  expect((await textOf({ content, annotations })).split(/\n+/)).toEqual([
    'Supplier name: Northwind Traders',
    'PIN:',
    '☐ Rail ☒ Sea',
    '[Comment: Check this]',
  ]);
});

it('leaves out what is painted over, and says so, but keeps what a marker or a background leaves to be seen', async () => {
  const corrected = `${text('Price: 40', 72, 700)} 1 g ${box(104, 696, 30, 16, 'f')} 0 g ${text('25', 106, 700)}`;
  const shaded = `0.9 g ${box(70, 596, 200, 16, 'f')} 0 g ${text('Shaded', 72, 600)}`;
  const marked = `${text('Marked', 72, 500)} q /Faint gs ${box(70, 496, 200, 16, 'f')} Q `;
  const clipped = `${text('Beside', 72, 400)} q 200 396 70 16 re W n ${box(70, 396, 200, 16, 'f')} Q`;
  expect(await read(corrected, shaded + marked + clipped)).toMatchObject({
    chunks: [{ text: 'Price: 25' }, { text: 'Shaded\n\nMarked\n\nBeside' }],
    unread: ['Text that is painted over is left out, on page 1.'],
  });
});

it('takes no watermark for a heading, and finds one over nothing but a table', async () => {
  const watermark = `q 0.7 0.7 -0.7 0.7 200 200 cm ${text('DRAFT', 0, 0, 60)} Q`;
  const table = rows(
    [
      ['Depot', 'Staff'],
      ['York', '4'],
    ],
    [72, 200],
  );
  const { chunks } = await read(text('Depots', 72, 790, 18) + table + watermark, lines(['More']));
  expect(chunks.map(({ heading }) => heading)).toEqual(['Depots', 'Depots']);
});

it('names the pages that it cannot read, and not a blank one', async () => {
  const words = text('A page with enough words on it.', 72, 700);
  const { chunks, unread } = await read(
    words,
    '',
    words + picture(200, 200),
    picture(),
    picture() + text('5', 300, 30),
    unnamed('011101230145'),
  );
  expect(unread).toEqual([
    'Pages 4 and 5 are pictures, and are not read.',
    'Page 6 has characters that its font does not name.',
    '1 picture on page 3 is not read.',
  ]);
  expect(chunks.map(({ page }) => page)).toEqual([1, 3, 5]);
});

it('refuses a scan, and what is no PDF', async () => {
  await expect(read(picture(), picture() + text('2', 300, 30))).rejects.toThrow('probably a scan');
  await expect(readDocument('pdf', Buffer.from('%PDF-1.7 and then nothing'))).rejects.toThrow(
    'cannot be read as a PDF',
  );
});
