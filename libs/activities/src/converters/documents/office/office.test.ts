import { LIMITS } from '@forge/domain';
import {
  docx,
  paragraph,
  pptx,
  run,
  shape,
  type SheetValue,
  slideRun,
  wordTable,
  xlsx,
  xml,
} from '../../../../../../tests/support/documents/office';
import { readDocument } from '..';

const textOf = async (...given: Parameters<typeof readDocument>) =>
  (await readDocument(...given)).chunks.map(({ text }) => text).join('\n\n');

describe('a Word file', () => {
  const field = (data: string) =>
    `<w:r><w:fldChar w:fldCharType="begin"><w:ffData>${data}</w:ffData></w:fldChar></w:r><w:r><w:instrText>FORM</w:instrText></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>`;
  const box = `<w:txbxContent>${paragraph('In the box')}</w:txbxContent>`;
  const math = (name: string, parts: Record<string, string>) =>
    `<m:${name}>${Object.entries(parts)
      .map(
        ([part, text]) =>
          `<m:${part}>${text.startsWith('<') ? text : `<m:r><m:t>${text}</m:t></m:r>`}</m:${part}>`,
      )
      .join('')}</m:${name}>`;

  it.each([
    [
      'a ticked box',
      `<w:sdt><w:sdtPr><w:checkbox><w:checked w:val="1"/></w:checkbox></w:sdtPr><w:sdtContent>${run('x')}</w:sdtContent></w:sdt>${run(' Yes')}`,
      '☒ Yes',
    ],
    [
      'the boxes of an old form',
      field('<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>') +
        field('<w:checkBox><w:default w:val="0"/></w:checkBox>'),
      '☒☐',
    ],
    [
      'a choice',
      field(
        '<w:ddList><w:result w:val="1"/><w:listEntry w:val="Rail"/><w:listEntry w:val="Sea"/></w:ddList>',
      ),
      'Sea',
    ],
    [
      'signs from a font',
      `<w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>${run(' 5 ')}${run('m', '<w:rFonts w:ascii="Symbol"/>')}${run('g')}`,
      '☑ 5 μg',
    ],
    [
      'tracked changes, and no hidden text',
      `<w:del><w:r><w:delText>40</w:delText></w:r></w:del><w:moveFrom>${run('1')}</w:moveFrom><w:ins>${run('25')}</w:ins>${run('0', '<w:vanish/>')}`,
      '25',
    ],
    [
      'a text box, once',
      `${run('Beside')}<w:r><mc:AlternateContent><mc:Choice><w:drawing>${box}</w:drawing></mc:Choice><mc:Fallback><w:pict>${box}</w:pict></mc:Fallback></mc:AlternateContent></w:r>`,
      'Beside\n\nIn the box',
    ],
    ['a hyphen that does not break', `${run('5')}<w:r><w:noBreakHyphen/></w:r>${run('7')}`, '5-7'],
    [
      'a nested equation',
      `<m:oMath>${math('f', { num: math('sSup', { e: math('d', { e: '1+r' }), sup: 'n-1' }), den: math('rad', { deg: '', e: '2' }) })}</m:oMath>`,
      '((1+r)^(n-1))/(√2)',
    ],
  ])('shows %s', async (_what, content, expected) => {
    expect(await textOf('docx', docx(paragraph(content)))).toBe(expected);
  });

  it("has its lists' real numbers, across interruptions, restarts and headings", async () => {
    const level = (at: number, format: string, text: string, start = 1) =>
      `<w:lvl w:ilvl="${at}"><w:start w:val="${start}"/><w:numFmt w:val="${format}"/><w:lvlText w:val="${text}"/></w:lvl>`;
    const numbering = xml(
      'w:numbering',
      `<w:abstractNum w:abstractNumId="0">${level(0, 'decimal', '%1.', 4)}${level(1, 'lowerLetter', '%1(%2)')}</w:abstractNum>
       <w:abstractNum w:abstractNumId="1">${level(0, 'upperRoman', 'Part %1', 9)}</w:abstractNum>
       <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num><w:num w:numId="3"><w:abstractNumId w:val="1"/></w:num>
       <w:num w:numId="2"><w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>`,
    );
    const styles = xml(
      'w:styles',
      `<w:style w:styleId="Kop1"><w:name w:val="heading 1"/><w:pPr><w:numPr><w:numId w:val="3"/></w:numPr></w:pPr></w:style>
       <w:style w:styleId="Own"><w:basedOn w:val="Kop1"/></w:style>`,
    );
    const item = (text: string, list: number, at = 0) =>
      paragraph(text, `<w:numPr><w:ilvl w:val="${at}"/><w:numId w:val="${list}"/></w:numPr>`);
    const body = [
      paragraph('Fees', '<w:pStyle w:val="Own"/>'),
      item('a', 1),
      item('b', 1, 1),
      item('c', 1, 1),
      paragraph('Aside'),
      item('d', 1),
      item('e', 1, 1),
      item('f', 2),
      item('g', 2),
    ];
    const { chunks } = await readDocument('docx', docx(body.join(''), { numbering, styles }));
    expect(chunks.map(({ heading, text }) => [heading, ...text.split(/\n\s+/)])).toEqual([
      ['Part IX Fees', '4. a', '4(a) b', '4(b) c', 'Aside', '5. d', '5(a) e', '1. f', '2. g'],
    ]);
  });

  it('has each note beside its mark, its header once, and names its pictures', async () => {
    const file = docx(
      paragraph(`${run('It is 4,500')}<w:r><w:footnoteReference w:id="7"/></w:r>`) +
        paragraph('<w:r><w:drawing><w:docPr descr="A map"/><a:pic/></w:drawing></w:r>') +
        '<w:sectPr><w:headerReference r:id="header"/><w:footerReference r:id="footer"/></w:sectPr>',
      {
        footnotes: xml('w:footnotes', `<w:footnote w:id="7">${paragraph('Without tax.')}</w:footnote>`),
        header: xml('w:hdr', paragraph('Draft')),
        footer: xml('w:ftr', paragraph('Page 1 of 9')),
      },
    );
    expect(await readDocument('docx', file)).toMatchObject({
      chunks: [{ text: 'Draft\n\nIt is 4,500[^1]\n\n[^1]: Without tax.\n\n[Picture: A map]' }],
      unread: ['1 picture is not read.'],
    });
  });

  it("keeps a cell's paragraphs apart, and repeats the row that spans the table", async () => {
    const body = Array.from({ length: 90 }, (_, at) => [`depot${at}`, paragraph('12') + paragraph('14')]);
    const { chunks } = await readDocument(
      'docx',
      docx(wordTable([['Depot', 'Fee'], ['North', '<'], ...body])),
    );
    expect(chunks[1]?.text).toMatch(/^\| Depot \| Fee \|\n.*\n\| North \|\n\| depot\d+ \| 12; 14 \|/);
  });
});

describe('a workbook', () => {
  it.each<[SheetValue, string]>([
    [{ value: 46402, format: 14 }, '2027-01-15'],
    [{ value: 46402.75, format: 'dd/mm/yy hh:mm' }, '2027-01-15 18:00'],
    [{ value: 1.5, format: 46 }, '36:00:00'],
    [{ value: 0.15, format: 9 }, '15%'],
    [{ value: 1234.5, format: '#,##0.00\\ [$€-407]' }, '1,234.50 €'],
    [{ value: 501, format: '00000' }, '00501'],
    [{ value: 40, struck: true }, '~~40~~'],
    [{ value: -5, format: '0;[Red]0' }, '-5'],
    [{ value: -5, format: '0;[Red](0)' }, '(5)'],
    [{ type: 'str', xml: '<v>ü</v>', inSigns: true }, '✓'],
    [0.1 + 0.2, '0.3'],
    [4006381333931, '4006381333931'],
    [{ xml: '<f>1+1</f><v>2</v>' }, '2'],
    [{ type: 'b', value: 1 }, 'TRUE'],
    [{ type: 'e', xml: '<v>#N/A</v>' }, '#N/A'],
    [{ type: 'inlineStr', xml: '<is><t>返金</t><rPh><t>ヘンキン</t></rPh></is>' }, '返金'],
  ])('shows %j as %s', async (value, shown) => {
    const rows = [
      ['Carrier', 'Value'],
      ['Seaway', value],
    ];
    expect(await textOf('xlsx', xlsx([{ rows }]))).toBe(`Carrier: Seaway; Value: ${shown}`);
  });

  it('counts days from 1904 if it says so', async () => {
    expect(await textOf('xlsx', xlsx([{ rows: [[{ value: 44940, format: 14 }]] }], { from1904: true }))).toBe(
      '2027-01-15',
    );
  });

  it.each([
    ['all zeros', 0, 'Item: Pot', ['formula in Sheet!B2 and Sheet!C2']],
    ['a true zero', 5, 'Item: Pot; Tax: 0; Sum: 5', []],
  ])('that was saved uncalculated is told by its results: %s', async (_what, sum, text, unread) => {
    const rows = [
      ['Item', 'Tax', 'Sum'],
      ['Pot', { xml: '<f>D2</f><v>0</v>' }, { xml: `<f>E2</f><v>${sum}</v>` }],
    ];
    expect(await readDocument('xlsx', xlsx([{ rows }], { stale: true }))).toMatchObject({
      chunks: [{ text }],
      unread: unread.map((words) => expect.stringContaining(words)),
    });
  });

  it('has its ticked boxes in their rows, and names the rest that it shows', async () => {
    const control = (type: string, row: number, label: string, more = '') =>
      `<shape><textbox><div><font>${label}<br></font></div></textbox><ClientData ObjectType="${type}"><Anchor>1, 5, ${row - 1}, 18, 2, 9, ${row + 1}, 1</Anchor>${more}</ClientData></shape>`;
    const vmlDrawing = `<xml>${control('Checkbox', 1, 'Done', '<Checked>1</Checked>')}${control('Checkbox', 2, '')}${control('Drop', 3, '')}</xml>`;
    const rows = [['Task', 'State'], ['Pack'], ['Ship']];
    const after = '<conditionalFormatting sqref="A2:B3"><cfRule dxfId="0"/></conditionalFormatting>';
    expect(
      await readDocument('xlsx', xlsx([{ rows, after, parts: { vmlDrawing, ctrlProp: '<x/>' } }])),
    ).toMatchObject({
      chunks: [{ text: 'Task: Pack; State: ☒ Done\nTask: Ship; State: ☐' }],
      unread: [expect.stringContaining('strike out text in Sheet!A2:B3'), '1 list or slider is not read.'],
    });
  });

  it('names what is hidden or was never calculated', async () => {
    const rows = [
      ['Item', 'Cost', 'Price', 'Tax'],
      ['Pot', 4, 10, { xml: '<f>C2/5</f>' }],
      ['Old', 1, 2],
    ];
    const file = xlsx([
      { name: 'Prices', rows, hiddenRow: 3, hiddenColumn: 2 },
      { name: 'Margins', rows, hidden: true },
    ]);
    expect(await readDocument('xlsx', file)).toMatchObject({
      chunks: [{ heading: 'Prices', text: 'Item: Pot; Price: 10' }],
      unread: [
        'What is hidden is left out: 1 row of "Prices", 1 column of "Prices" and the sheet "Margins".',
        expect.stringContaining('formula in Prices!D2'),
      ],
    });
  });
});

it('reads slides in order, with their numbers, charts and notes, and names the rest', async () => {
  const item = (text: string) =>
    `<a:p><a:pPr><a:buAutoNum type="alphaLcParenR" startAt="3"/></a:pPr>${slideRun(text)}</a:p>`;
  const points = (name: string, values: unknown[]) =>
    `<c:${name}>${values.map((value, at) => `<c:pt idx="${at}"><c:v>${value}</c:v></c:pt>`).join('')}</c:${name}>`;
  const parts = {
    chart: xml(
      'c:chartSpace',
      `<c:ser>${points('tx', ['Sales'])}${points('cat', ['Q1', 'Q2'])}${points('val', [3, 5])}</c:ser>`,
    ),
    notesSlide: xml('p:notes', shape('Smile') + shape('3', 'sldNum')),
  };
  const file = pptx([
    { shapes: `<p:grpSp>${shape(item('Pack') + item('Ship'))}</p:grpSp>${shape('Steps', 'title')}` },
    { shapes: shape('Old prices'), hidden: true },
    { shapes: '<c:chart r:id="chart"/><p:pic/>', parts },
  ]);
  expect(await readDocument('pptx', file)).toEqual({
    chunks: [
      { page: 1, heading: 'Steps', text: 'c) Pack\nd) Ship' },
      {
        page: 3,
        heading: 'Slide 3',
        text: "Chart\n\n| | Sales |\n| --- | --- |\n| Q1 | 3 |\n| Q2 | 5 |\n\nSpeaker's notes: Smile",
      },
    ],
    unread: ['What is hidden is left out: slide 2.', '1 picture on slide 3 is not read.'],
  });
});

describe('a slide', () => {
  const at = (x: number, y: number, width = 90) =>
    `<p:spPr><a:xfrm><a:off x="${x}" y="${y}"/><a:ext cx="${width}" cy="20"/></a:xfrm></p:spPr>`;
  const box = (text: string, place: string) =>
    `<p:sp>${place}<p:txBody><a:p>${slideRun(text)}</a:p></p:txBody></p:sp>`;

  it('is read by where its boxes are, not by which is in front', async () => {
    const shapes = [
      box('Before tax', at(0, 200, 300)),
      box('99 euros', at(200, 90)),
      box('Basic', at(0, 60)),
      box('Max', at(200, 61)),
      box('Plus', at(100, 60)),
      box('12 euros', at(2, 90)),
      box('Our plans', at(0, 0, 300)),
    ];
    expect(await textOf('pptx', pptx([{ shapes: shapes.join('') }]))).toBe(
      'Our plans\n\n| Basic | Plus | Max |\n| --- | --- | --- |\n| 12 euros | | 99 euros |\n\nBefore tax',
    );
  });

  it('takes places and numbering from its layout', async () => {
    const slot = (index: number, content: string, place = '') =>
      `<p:sp><p:nvSpPr><p:nvPr><p:ph idx="${index}"/></p:nvPr></p:nvSpPr>${place}<p:txBody>${content}</p:txBody></p:sp>`;
    const numbered = '<a:lstStyle><a:lvl1pPr><a:buAutoNum type="arabicPeriod"/></a:lvl1pPr></a:lstStyle>';
    const slideLayout = xml(
      'p:sldLayout',
      `<p:cSld><p:spTree>${slot(1, numbered, at(0, 50))}${slot(2, '', at(0, 0))}</p:spTree></p:cSld>`,
    );
    const lines = (...texts: string[]) => texts.map((text) => `<a:p>${slideRun(text)}</a:p>`).join('');
    const shapes = slot(1, lines('Pack', 'Ship')) + slot(2, lines('Steps'));
    expect(await textOf('pptx', pptx([{ shapes, parts: { slideLayout } }]))).toBe(
      'Steps\n\n1. Pack\n2. Ship',
    );
  });
});

describe('a file that is refused', () => {
  afterEach(() => jest.restoreAllMocks());

  it.each([
    ['docx', Buffer.from('d0cf11e0a1b11ae1', 'hex'), 'password, or is an old .doc'],
    ['pptx', docx(''), 'cannot be read as a PPTX file. It has no ppt/presentation.xml'],
    ['docx', docx('<w:p>'), 'word/document.xml is damaged'],
    ['docx', docx(paragraph('&outside;')), 'undefined entity'],
    ['docx', docx('<w:sdt>'.repeat(600)), 'nested too deeply'],
    [
      'xlsx',
      xlsx([{ rows: [['a'], ['b']], after: '<mergeCells><mergeCell ref="A1:A99999999"/></mergeCells>' }]),
      'limit of 5000000 cells',
    ],
  ] as const)('says why (%#)', async (format, file, cause) => {
    await expect(readDocument(format, file)).rejects.toThrow(cause);
  });

  it.each([
    ['docx', docx(paragraph('x'.repeat(70_000))), 'holds more than the limit'],
    ['docx', docx('<a/>'.repeat(5000)), 'elements'],
    [
      'xlsx',
      xlsx([{ rows: [['A', 'B', 'C'], ['x'.repeat(500), 'y', 'z'], ...Array(200).fill(['^', 1])] }]),
      'text is larger than the limit',
    ],
  ] as const)('grows past the limit (%#)', async (format, file, cause) => {
    jest.replaceProperty(LIMITS as { documentTextBytes: number }, 'documentTextBytes', 2 ** 16);
    await expect(readDocument(format, file)).rejects.toThrow(cause);
  });
});
