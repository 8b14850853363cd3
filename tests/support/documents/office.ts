import { strToU8, zipSync } from 'fflate';

// The smallest Office files that hold what a test needs.

type Parts = Record<string, string>;

const SCHEMAS = 'http://schemas.openxmlformats.org';
const NAMESPACES = Object.entries({
  w: 'wordprocessingml/2006/main',
  a: 'drawingml/2006/main',
  c: 'drawingml/2006/chart',
  p: 'presentationml/2006/main',
  m: 'officeDocument/2006/math',
  r: 'officeDocument/2006/relationships',
  mc: 'markup-compatibility/2006',
})
  .map(([prefix, path]) => `xmlns:${prefix}="${SCHEMAS}/${path}"`)
  .join(' ');

export const xml = (root: string, content: string, attributes = '') =>
  `<${root} ${NAMESPACES} ${attributes}>${content}</${root}>`;

/** The part, and those that it links to. Each link's id is its key, and its type is that key without digits. */
function linked(path: string, content: string, others: Parts = {}): Parts {
  const [, folder, name] = /^(.*)\/(.*)$/.exec(path)!;
  const fileOf = (id: string) => `${id}.${id.startsWith('vml') ? 'vml' : 'xml'}`;
  const links = Object.keys(others).map(
    (id) =>
      `<Relationship Id="${id}" Type="${SCHEMAS}/officeDocument/2006/relationships/${id.replace(/\d/g, '')}" Target="${fileOf(id)}"/>`,
  );
  return {
    [path]: content,
    [`${folder}/_rels/${name}.rels`]: `<Relationships>${links.join('')}</Relationships>`,
    ...Object.fromEntries(Object.entries(others).map(([id, part]) => [`${folder}/${fileOf(id)}`, part])),
  };
}

const pack = (parts: Parts) =>
  Buffer.from(
    zipSync(Object.fromEntries(Object.entries(parts).map(([path, text]) => [path, strToU8(text)])), {
      level: 1,
    }),
  );

export const run = (text: string, look = '') =>
  `<w:r><w:rPr>${look}</w:rPr><w:t xml:space="preserve">${text}</w:t></w:r>`;
export const paragraph = (content: string, settings = '') =>
  `<w:p><w:pPr>${settings}</w:pPr>${content.startsWith('<') ? content : run(content)}</w:p>`;

/** In a table, `^` is merged with the cell above and `<` with the cell to its left. */
export function wordTable(rows: string[][]): string {
  const cell = (text: string, row: number, column: number) => {
    if (text === '<') return '';
    const span =
      rows[row]!.slice(column + 1)
        .concat('')
        .findIndex((next) => next !== '<') + 1;
    const merge =
      text === '^' ? '<w:vMerge/>' : rows[row + 1]?.[column] === '^' ? '<w:vMerge w:val="restart"/>' : '';
    const content = text.startsWith('<w:') ? text : paragraph(text === '^' ? '' : text);
    return `<w:tc><w:tcPr><w:gridSpan w:val="${span}"/>${merge}</w:tcPr>${content}</w:tc>`;
  };
  return `<w:tbl>${rows.map((cells, row) => `<w:tr>${cells.map((text, at) => cell(text, row, at)).join('')}</w:tr>`).join('')}</w:tbl>`;
}

export const docx = (body: string, parts: Parts = {}) =>
  pack(linked('word/document.xml', xml('w:document', `<w:body>${body}</w:body>`), parts));

export const slideRun = (text: string, look = '') => `<a:r><a:rPr ${look}/><a:t>${text}</a:t></a:r>`;
export const shape = (content: string, placeholder = 'body') =>
  `<p:sp><p:nvSpPr><p:nvPr><p:ph type="${placeholder}"/></p:nvPr></p:nvSpPr><p:txBody>${
    content.startsWith('<a:p>')
      ? content
      : `<a:p>${content.startsWith('<') ? content : slideRun(content)}</a:p>`
  }</p:txBody></p:sp>`;

export function slideTable(rows: string[][]): string {
  const merges: Record<string, string> = { '^': 'vMerge="1"', '<': 'hMerge="1"' };
  const cell = (text: string) =>
    `<a:tc ${merges[text] ?? ''}><a:txBody><a:p>${merges[text] ? '' : slideRun(text)}</a:p></a:txBody></a:tc>`;
  return `<p:graphicFrame><a:tbl>${rows.map((cells) => `<a:tr>${cells.map(cell).join('')}</a:tr>`).join('')}</a:tbl></p:graphicFrame>`;
}

/** The slides' parts are numbered backwards, as after they were reordered. */
export function pptx(slides: { shapes: string; hidden?: boolean; parts?: Parts }[]): Buffer {
  const ids = slides.map((_, at) => `slide${slides.length - at}`);
  const list = xml(
    'p:presentation',
    `<p:sldIdLst>${ids.map((id, at) => `<p:sldId id="${256 + at}" r:id="${id}"/>`).join('')}</p:sldIdLst>`,
  );
  const parts = linked('ppt/presentation.xml', list, Object.fromEntries(ids.map((id) => [id, ''])));
  for (const [at, slide] of slides.entries()) {
    const content = xml(
      'p:sld',
      `<p:cSld><p:spTree>${slide.shapes}</p:spTree></p:cSld>`,
      slide.hidden ? 'show="0"' : '',
    );
    Object.assign(parts, linked(`ppt/${ids[at]}.xml`, content, slide.parts));
  }
  return pack(parts);
}

/** Text, a number, or a cell's own XML with a format. `^` and `<` are merged as in a table. */
export type SheetValue =
  | string
  | number
  | {
      value?: number;
      inSigns?: boolean;
      format?: string | number;
      struck?: boolean;
      xml?: string;
      type?: string;
    };
export interface TestSheet {
  name?: string;
  rows: SheetValue[][];
  hidden?: boolean;
  hiddenRow?: number;
  hiddenColumn?: number;
  /** XML after its rows. */
  after?: string;
  parts?: Parts;
}

export function xlsx(sheets: TestSheet[], { from1904 = false, stale = false } = {}): Buffer {
  const [strings, styles, formats] = [[] as string[], ['<xf/>'], [] as string[]];
  const place = (row: number, column: number) => `${String.fromCharCode(65 + column)}${row + 1}`;
  const isMerged = (value: unknown) => value === '^' || value === '<';

  function cell(value: SheetValue, at: string): string {
    if (value === '' || isMerged(value)) return '';
    if (typeof value === 'string')
      return `<c r="${at}" t="s"><v>${strings.push(`<si><t>${value}</t></si>`) - 1}</v></c>`;
    if (typeof value === 'number') return `<c r="${at}"><v>${value}</v></c>`;
    const { format = 0, struck, type = 'n' } = value;
    const id = typeof format === 'number' ? format : 164 + formats.length;
    if (typeof format === 'string') formats.push(`<numFmt numFmtId="${id}" formatCode="${format}"/>`);
    const style = styles.push(`<xf numFmtId="${id}" fontId="${value.inSigns ? 2 : struck ? 1 : 0}"/>`) - 1;
    return `<c r="${at}" s="${style}" t="${type}">${value.xml ?? `<v>${value.value}</v>`}</c>`;
  }

  function sheetXml({ rows, hiddenRow, hiddenColumn, after = '' }: TestSheet): string {
    const merges: string[] = [];
    const data = rows.map((values, row) => {
      const cells = values.map((value, column) => {
        let [bottom, right] = [row, column];
        while (!isMerged(value) && rows[bottom + 1]?.[column] === '^') bottom++;
        while (!isMerged(value) && values[right + 1] === '<') right++;
        if (bottom > row || right > column)
          merges.push(`<mergeCell ref="${place(row, column)}:${place(bottom, right)}"/>`);
        return cell(value, place(row, column));
      });
      return `<row r="${row + 1}" hidden="${row + 1 === hiddenRow}">${cells.join('')}</row>`;
    });
    const columns = hiddenColumn
      ? `<cols><col min="${hiddenColumn}" max="${hiddenColumn}" hidden="1"/></cols>`
      : '';
    return xml(
      'worksheet',
      `${columns}<sheetData>${data.join('')}</sheetData>${merges.length > 0 ? `<mergeCells>${merges.join('')}</mergeCells>` : ''}${after}`,
    );
  }

  const parts = Object.fromEntries(sheets.map((sheet, at) => [`worksheet${at}`, sheetXml(sheet)]));
  const list = sheets.map(
    ({ name = 'Sheet', hidden }, at) =>
      `<sheet name="${name}" state="${hidden ? 'hidden' : 'visible'}" r:id="worksheet${at}"/>`,
  );
  const ofSheets = sheets.flatMap((sheet, at) =>
    sheet.parts ? Object.entries(linked(`xl/worksheet${at}.xml`, sheetXml(sheet), sheet.parts)) : [],
  );
  return pack({
    ...Object.fromEntries(ofSheets),
    ...linked(
      'xl/workbook.xml',
      xml(
        'workbook',
        `<workbookPr date1904="${from1904}"/><sheets>${list.join('')}</sheets><calcPr fullCalcOnLoad="${stale}"/>`,
      ),
      {
        ...parts,
        sharedStrings: xml('sst', strings.join('')),
        styles: xml(
          'styleSheet',
          `<numFmts>${formats.join('')}</numFmts><fonts><font/><font><strike/></font><font><name val="Wingdings"/></font></fonts><dxfs><dxf><font><strike/></font></dxf></dxfs><cellXfs>${styles.join('')}</cellXfs>`,
        ),
      },
    ),
  });
}
