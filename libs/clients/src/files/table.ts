import { CsvError, parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import { unreadable } from './text';

export interface Row {
  /** Where it ends in the file. */
  line: number;
  cells: string[];
  /** An empty row is above it. */
  afterGap?: boolean;
}

interface Table {
  /** All that are not empty, with the titles above the header. */
  rows: Row[];
  /** Its place in `rows`. */
  header: number;
}

const DELIMITERS = [',', ';', '\t', '|'];
const SAMPLE_ROWS = 50;

function filled({ cells }: Row): number {
  return cells.filter((cell) => cell.trim() !== '').length;
}

function rowsOf(text: string, delimiter: string, to?: number): Row[] {
  const rows: Row[] = [];
  let afterGap = false;
  parse(text, {
    delimiter,
    record_delimiter: '\n',
    relax_column_count: true,
    relax_quotes: true,
    ...(to && { to }),
    on_record(cells, { lines }) {
      const row = { line: lines, cells, afterGap };
      afterGap = filled(row) === 0;
      if (!afterGap) rows.push(row);
      // Counted towards `to` only if it is kept.
      return to && filled(row) > 0 ? cells : null;
    },
  });
  return rows;
}

/** The first row that reaches as far as most rows do. It may leave a heading out, but a title fills only a cell or two. */
export function usualHeader(rows: Row[]): number {
  const reach = ({ cells }: Row): number => cells.findLastIndex((cell) => cell.trim() !== '');
  const usual = (measure: (row: Row) => number): number =>
    rows.map(measure).sort((a, b) => a - b)[Math.floor(rows.length / 2)] ?? 0;
  const [width, end] = [usual(filled), usual(reach)];
  return rows.findIndex((row) => filled(row) >= width || (reach(row) >= end && filled(row) >= width / 2));
}

/** The separator under which the header has most columns, and most rows have as many. */
function findHeader(
  text: string,
  delimiters: string[],
  isHeader?: (cells: string[]) => boolean,
): { delimiter: string; index: number } | undefined {
  const candidates = delimiters.flatMap((delimiter) => {
    let rows: Row[];
    try {
      rows = rowsOf(text, delimiter, SAMPLE_ROWS);
    } catch (error) {
      // Reading all of it reports the fault, if no other separator does better.
      if (!(error instanceof CsvError)) throw error;
      return { delimiter, index: 0, merit: 0 };
    }
    const index = isHeader ? rows.findIndex(({ cells }) => isHeader(cells)) : usualHeader(rows);
    const width = rows[index]?.cells.length;
    if (width === undefined) return [];
    const alike = rows.filter(({ cells }) => cells.length === width).length;
    return { delimiter, index, merit: 1 + (width - 1) * (alike / rows.length) ** 2 };
  });
  return candidates.toSorted((a, b) => b.merit - a.merit)[0];
}

/** What was copied from a chat may still be in its code fence. Each line keeps its number. */
export function withoutFence(text: string): string {
  const opening = /^```\w*(?=\r?\n)/.exec(text)?.[0];
  const trimmed = text.trimEnd();
  return opening && trimmed.endsWith('\n```') ? trimmed.slice(opening.length, -3) : text;
}

/** CSV as spreadsheets save it. Undefined if no row is a header. */
export function readTable(file: string, isHeader?: (cells: string[]) => boolean): Table | undefined {
  const unified = withoutFence(file.replace(/\r\n?/g, '\n'));
  const [declaration = '', declared] = /^"?sep=(.)"?(?=\n)/i.exec(unified) ?? [];
  const text = unified.slice(declaration.length);
  const found = findHeader(text, declared ? [declared] : DELIMITERS, isHeader);
  if (!found) return undefined;
  try {
    return { rows: rowsOf(text, found.delimiter), header: found.index };
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw unreadable(
      error.code === 'CSV_QUOTE_NOT_CLOSED'
        ? 'A cell opens a quotation mark and never closes it.'
        : error.message,
    );
  }
}

/** With no cell that a spreadsheet would take for a formula. Unless it `continues` a file, it has a BOM, by which Excel knows UTF-8. */
export function writeTable(rows: string[][], { continues = false }: { continues?: boolean } = {}): string {
  const inert = rows.map((row) =>
    row.map((cell) => (/^(\s*[=+\-@＝＋－＠]|[\t\r])/.test(cell) ? `'${cell}` : cell)),
  );
  return stringify(inert, { bom: !continues, quoted_string: true, record_delimiter: 'windows' });
}
