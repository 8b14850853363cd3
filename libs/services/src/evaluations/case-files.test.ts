import { writeTable } from '@forge/clients';
import fc from 'fast-check';
import { readCaseFile } from './case-files';

const read = (text: string, path = 'cases.csv', variables = {}) =>
  readCaseFile({ path, text }, { variables });
const CASES = [
  { input: 'One, two;\nthree', expected: 'Say "3"' },
  { input: 'Größe', expected: '1,5' },
];

it.each([
  ['commas', 'input,expected\n"One, two;\nthree","Say ""3"""\nGröße,"1,5"'],
  ['a code fence', '```csv\ninput;expected\n"One, two;\nthree";"Say ""3"""\nGröße;1,5\n```\n'],
  ['a BOM, semicolons and CRLF', '\uFEFFinput;expected\r\n"One, two;\r\nthree";"Say ""3"""\r\nGröße;1,5\r\n'],
  [
    'tabs, and other headings in another order',
    'Expected Output\t QUESTION \n"Say ""3"""\t"One, two;\nthree"\n1,5\tGröße',
  ],
  [
    'a title, empty rows and an empty column',
    'Input;;\n;;\n;Input;Expected\n\n;"One, two;\nthree";"Say ""3"""\n;;\n;Größe;1,5\n',
  ],
  ["Excel's line for the separator", 'sep=|\ninput|expected\n"One, two;\nthree"|"Say ""3"""\nGröße|1,5'],
  [
    'JSON Lines',
    `\uFEFF${CASES.map((each) => JSON.stringify(each))
      .join('\r\n\r\n')
      .replace('input', 'Input')}\n`,
  ],
  ['a JSON list', JSON.stringify(CASES, null, 2)],
])('reads the same cases from %s', (_name, text) => {
  expect(read(text)).toEqual({ cases: CASES, ignored: [], columns: expect.any(Array) });
});

it('fills variables from their columns, and names the columns that it leaves', () => {
  expect(read('Order No,expected,tools,Notes\n7,paid,a/b; c/d,old', 'a.csv', { order_no: {} })).toEqual({
    columns: expect.any(Array),
    cases: [{ input: '', vars: { order_no: '7' }, expected: 'paid', tools: ['a/b', 'c/d'] }],
    ignored: ['Notes'],
  });
});

it.each([
  ['a,b\n1,2', 'No row has a column called "input"'],
  ['input,expected\n', 'It holds no cases'],
  ['input,expected\nOne, two,3', 'Line 2 has more cells than the header'],
  ['input,expected\na,b\n,c', 'Line 3 has no input'],
  ['input,expected\n"open,b\nc,d', 'never closes it'],
  ['input,expected,Expected\na,b,c', 'two columns called "Expected"'],
  ['{"input": "a", "expected": NaN}', "Line 1 is not a JSON object: Unexpected token 'N'"],
  ['[\n{"input": "a"},\n]', 'It is not valid JSON: Unexpected'],
  ['{"input": "a"}\n{"input": ', 'Line 2 is not a JSON object'],
])('says what is wrong with %j', (text, cause) => {
  expect(() => read(text)).toThrow(cause);
});

it('reads back whatever a spreadsheet would hold', () => {
  const cell = fc
    .array(fc.constantFrom(',', ';', '"', '\n', '\t', '|', ' ', 'é'))
    .map((parts) => `a${parts.join('')}z`);
  fc.assert(
    fc.property(fc.array(fc.record({ input: cell, expected: cell }), { minLength: 1 }), (cases) => {
      expect(
        read(writeTable([['input', 'expected'], ...cases.map(({ input, expected }) => [input, expected])]))
          .cases,
      ).toEqual(cases);
    }),
    { seed: 7, numRuns: 200 },
  );
});

it('reads JSON Lines in a code fence', () => {
  expect(read('```jsonl\r\n{"input": "a"}\r\n```\r\n').cases).toEqual([{ input: 'a' }]);
});

it.each(['$', '1.23,4', '12 kg'])('names the line on which a number is %s', (cell) => {
  expect(() => read(`input;amount\na;1\nb;${cell}`, 'cases.csv', { amount: { type: 'number' } })).toThrow(
    `Line 3: The variable "amount" must be a number, not "${cell}".`,
  );
});

describe('columns that a person maps', () => {
  const file = { path: 'cases.csv', text: 'Frage;Antwort;Answer\nWo?;Hier;Here' };

  it('are listed when none is known as the input', () => {
    const columns = [
      { heading: 'Frage', meaning: null },
      { heading: 'Antwort', meaning: null },
      { heading: 'Answer', meaning: 'expected' },
    ];
    expect(() => readCaseFile(file, {})).toThrow(
      expect.objectContaining({ details: { field: 'caseFile', columns } }),
    );
  });

  it('take the place of the usual ones', () => {
    expect(readCaseFile(file, {}, { Frage: 'input', Antwort: 'expected' })).toMatchObject({
      cases: [{ input: 'Wo?', expected: 'Hier' }],
      ignored: ['Answer'],
    });
    expect(readCaseFile(file, {}, { Frage: 'input', Answer: null }).cases).toEqual([{ input: 'Wo?' }]);
    expect(() => readCaseFile(file, {}, { Frage: 'vars.unknown' })).toThrow('can be one of input');
    expect(() => readCaseFile(file, {}, { Frage: 'input', antwort: 'expected' })).toThrow(
      'no column called "antwort", but Frage, Antwort, Answer',
    );
  });

  it('are not needed for "Expected result"', () => {
    expect(read('Input,Expected result\na,b').cases).toEqual([{ input: 'a', expected: 'b' }]);
  });
});
