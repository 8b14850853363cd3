import { dsvFormat } from 'd3-dsv';
import { isJsonObject, type Json } from './json';
import { toText } from './text';
import { ValueError } from './value-error';

export const CSV_SEPARATORS = [',', ';', '\t', '|'];

/** Excel writes semicolons in much of the world. The header says which it is. */
function separatorOf(text: string): string {
  const [header = ''] = text
    .slice(0, 100_000)
    .replace(/"[^"]*"/g, '')
    .split(/[\r\n]/, 1);
  return [',', ';', '\t'].reduce((a, b) => (header.split(b).length > header.split(a).length ? b : a));
}

/** The library would take all the rest of the text for that one field. */
function requireClosedQuotes(text: string, separator: string): void {
  const edge = `[${separator}\\r\\n]`;
  const quoted = new RegExp(`(?<=^|${edge})"(?:[^"]*(?:""[^"]*)*"(?=${edge}|$))?`, 'g');
  for (const { 0: field, index } of text.matchAll(quoted)) {
    if (field.length > 1) continue;
    const line = text.slice(0, index).split(/\r\n?|\n/).length;
    throw new ValueError(`the quoted field on line ${line} of the CSV does not end with a quote`);
  }
}

/** An object for each row under the header, with every value as text. `onRow` is told how many fields each has. */
export function parseCsv(source: string, given: string | undefined, onRow: (fields: number) => void): Json[] {
  const [start = '', declared] = /^\uFEFF?(?:sep=([,;\t|])\r?\n)?[\r\n]*/i.exec(source) ?? [];
  const text = source.slice(start.length);
  const separator = given ?? declared ?? separatorOf(text);
  requireClosedQuotes(text, separator);
  let names: string[] | undefined;
  return dsvFormat(separator).parseRows(text, (row, index) => {
    onRow(row.length);
    if (row.every((field) => field.trim() === '')) return null;
    if (!names) {
      names = row.map((name) => name.trim());
      const seen = new Set<string>();
      const twice = names.find((name) => name && seen.size === seen.add(name).size);
      if (twice) throw new ValueError(`the CSV has two columns called "${twice}"`);
      return null;
    }
    const stray = row.findIndex((field, column) => field !== '' && !names?.[column]);
    if (stray >= 0)
      throw new ValueError(
        `row ${index + 1} of the CSV has a value in column ${stray + 1}, which has no name`,
      );
    onRow(names.length);
    return Object.fromEntries(names.flatMap((name, column) => (name ? [[name, row[column] ?? '']] : [])));
  });
}

/** A spreadsheet would run such text as a formula. Numbers, telephone numbers among them, are harmless. */
function cellOf(value: Json | undefined): string {
  const text = value === null || value === undefined ? '' : toText(value);
  const isFormula = typeof value === 'string' && /^[=+\-@\t\r]/.test(text) && !/^[+-][\d ().,-]*$/.test(text);
  return isFormula ? `'${text}` : text;
}

/** Lists are rows as they are. Objects get a header: `columns`, or else each key that any of them has. */
export function toCsv(rows: Json[], columns: string[] | undefined, onRow: (fields: number) => void): string {
  const names = columns ?? [...new Set(rows.flatMap((row) => (isJsonObject(row) ? Object.keys(row) : [])))];
  const lines = (names.length > 0 ? [names, ...rows] : rows).map((row) => {
    if (!Array.isArray(row) && !isJsonObject(row))
      throw new ValueError('toCsv takes a list of objects or of lists');
    const cells = Array.isArray(row)
      ? row
      : names.map((name) => (Object.hasOwn(row, name) ? row[name] : null));
    onRow(cells.length);
    return cells.map(cellOf);
  });
  return dsvFormat(',').formatRows(lines);
}
