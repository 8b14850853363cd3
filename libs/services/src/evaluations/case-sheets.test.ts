import { markByRule } from '@forge/domain';
import { type TestSheet, xlsx } from '../../../../tests/support/documents/office';
import { importCases } from './case-files';

const target = { variables: { amount: { type: 'number' as const } } };
const workbook = (...sheets: TestSheet[]) =>
  importCases({ path: 'a.xlsx', text: xlsx(sheets).toString('base64') }, target);
const amounts = async (...cells: string[]) => {
  const text = ['input;amount', ...cells.map((cell) => `a;${cell}`)].join('\n');
  return (await importCases({ path: 'a.csv', text }, target)).cases.map(({ vars }) => vars?.amount);
};

it('reads cases from each sheet that has a header, and names what it leaves', async () => {
  const rows = [
    ['My cases'],
    [],
    ['Question', 'Expected', 'Amount'],
    ['When?', { value: 46402, format: 14 }, { value: 0.155, format: 9 }],
    ['Old', 'x'],
  ];
  const file = await workbook(
    { name: 'About', rows: [['Read me']] },
    { name: 'One', rows, hiddenRow: 5 },
    {
      name: 'Two',
      rows: [
        ['input', 'amount'],
        ['How much?', '1,5'],
      ],
    },
  );
  expect(file).toEqual({
    cases: [
      { input: 'When?', expected: '2027-01-15', vars: { amount: '0.155' } },
      { input: 'How much?', vars: { amount: '1.5' } },
    ],
    columns: expect.any(Array),
    ignored: ['the sheet About', 'what is hidden in One'],
  });
});

it.each<[TestSheet['rows'], string]>([
  [[['a'], ['b']], 'a.xlsx: No row has a column called "input"'],
  [
    [
      ['input', 'expected'],
      ['', 'x'],
    ],
    'Row 2 of Sheet has no input',
  ],
  [
    [
      ['input', 'expected'],
      ['a', { xml: '<f>1+1</f>' }],
    ],
    'formula in Sheet!B2',
  ],
  [
    [['input', 'expected'], ['x'.repeat(2 ** 20), 1], ...Array(9).fill(['^', 1])],
    'larger than the limit of 8 MB',
  ],
])('says what is wrong with a workbook (%#)', async (rows, cause) => {
  await expect(workbook({ rows })).rejects.toThrow(cause);
});

it.each([
  [
    ['1,5', '-0,125', '1.234,56', '1 234,5', '7'],
    ['1.5', '-0.125', '1234.56', '1234.5', '7'],
  ],
  [
    ['1,234', '1.234', '2,5'],
    ['1.234', '1234', '2.5'],
  ],
  [
    ['1,234', '2.5'],
    ['1234', '2.5'],
  ],
  [['1.234'], ['1.234']],
])('reads the numbers %j', async (typed, read) => {
  expect(await amounts(...typed)).toEqual(read);
});

it('does not guess at a number that can be read in two ways', async () => {
  await expect(amounts('7', '1,234')).rejects.toThrow('Line 3 has 1,234, which could be 1.234 or 1234');
});

it.each([
  ['exact', '1,5', 1.5, true],
  ['exact', '1,5', '1,5', true],
  ['exact', '1,5', 15, false],
  ['exact', '1,234', 1.234, false],
  ['contains', '19,90', 'It is 19.90, with tax', true],
] as const)('%s with %s expected and %j given passes: %s', (type, expected, output, passed) => {
  expect(markByRule({ type }, { input: '', expected }, { output, tools: [], passages: [] })).toMatchObject({
    passed,
  });
});
