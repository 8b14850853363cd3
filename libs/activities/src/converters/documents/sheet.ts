import { type SheetRow, usualHeader } from '@forge/clients';
import { asProse, recordLines, requireTextWithinLimit } from '@forge/domain';
import { headerOf, isFigure, isSubheader } from './header';
import { inOneLine, pipeTable } from './table';

/** How many titles may stand between an empty row and the header of a further table. */
const MAX_TITLES = 3;
/** And how many above the first. */
const MAX_LEAD = 10;
const SAMPLE_ROWS = 50;
const NO_FIGURE = /^(n\/?a|tb[acd]|none|null|[-–—?]|#.*)?$/i;

const filled = ({ cells }: SheetRow): number => cells.filter(Boolean).length;
const hasFigure = ({ cells }: SheetRow): boolean => cells.some((cell) => isFigure(cell));

/** Whether the rows after an empty one have a header of their own, rather than going on under the last. */
function opensTable(next: SheetRow[], last: SheetRow, widest: number): boolean {
  const at = next.findIndex((row) => filled(row) > 1);
  const [header, first] = [next[at], next[at + 1]];
  if (!header || !first || first.afterGap || hasFigure(header)) return false;
  if (next.slice(1, at + 1).some(({ afterGap }) => afterGap) && at > 1) return false;
  const namesFigures = last.cells.some(
    (cell, column) => isFigure(cell) && !NO_FIGURE.test(header.cells[column] ?? ''),
  );
  return (
    filled(header) > widest ||
    (header.bold === true && !first.bold) ||
    (namesFigures && (hasFigure(first) || at > 0)) ||
    (hasFigure(first) && !hasFigure(last) && at > 0)
  );
}

function tablesOf(rows: SheetRow[]): SheetRow[][] {
  const tables: SheetRow[][] = [];
  let [from, widest] = [0, 0];
  let last: SheetRow | undefined;
  for (const [at, row] of rows.entries()) {
    if (row.afterGap && last && opensTable(rows.slice(at, at + MAX_TITLES + 2), last, widest)) {
      tables.push(rows.slice(from, at));
      [from, widest, last] = [at, 0, undefined];
    }
    widest = Math.max(widest, filled(row));
    if (filled(row) > 1) last = row;
  }
  return [...tables, rows.slice(from)];
}

/** Not so in a list of settings, or where the first row is data. Naming the columns by it would then mislead. */
function namesColumns(labels: string[], rows: string[][]): boolean {
  const named = labels.filter(Boolean);
  if (named.some((label) => isFigure(label)) || named[0]?.endsWith(':')) return false;
  const column = labels.findLastIndex(Boolean);
  const values = rows.map((row) => row[column] ?? '').filter((cell) => !NO_FIGURE.test(cell));
  return named.length !== 2 || new Set(values.map((cell) => /^\W*\d/.test(cell))).size < 2;
}

/** Two or more names, each with room for more columns after it. */
function namesGroups(above: string[], width: number): boolean {
  const places = above.flatMap((label, at) => (label ? at : []));
  return places.length > 1 && places.every((at) => at + 1 < width && !above[at + 1]);
}

/** The place of the header's first row. */
function startOf(table: SheetRow[]): number {
  const sample = table.slice(0, SAMPLE_ROWS);
  // Titles and notes can outnumber the rows of a short table.
  const wide = sample.filter((row) => filled(row) > 1);
  const candidates =
    wide.length > 1 && sample.slice(0, MAX_LEAD).some((row) => filled(row) > 1) ? wide : sample;
  const header = candidates[usualHeader(candidates)];
  let start = header ? table.indexOf(header) : 0;
  // The row of groups fills few cells, as a title does.
  for (; start > 0 && !table[start]?.afterGap; start--) {
    const [above = [], row = [], next = []] = table.slice(start - 1, start + 2).map(({ cells }) => cells);
    const mayBeTitle = above[0] && row[0] && above[0] !== row[0] && new Set(row).size === row.length;
    if (mayBeTitle && !namesGroups(above, row.length)) break;
    if (!above.slice(1).some(Boolean) || !isSubheader(above, row, next)) break;
  }
  return start;
}

function tableLines(table: SheetRow[]): string[] {
  const all = table.map(({ cells }) => cells);
  const start = startOf(table);
  const titles = all.slice(0, start).map((cells) => [...new Set(cells.filter(Boolean))].join(' '));
  const { labels, depth } = headerOf(all.slice(start));
  const rows = all.slice(start + depth);
  if (rows.length === 0) return [...titles, labels.filter(Boolean).join('; ')];
  if (!namesColumns(labels, rows)) return [...titles, pipeTable(labels, rows)];
  let size = 0;
  const records = rows
    // Sheets that were joined repeat their header.
    .filter((cells) => labels.length < 2 || labels.some((label, at) => label !== cells[at]))
    .flatMap((cells) => {
      const lines = recordLines(labels, cells);
      for (const line of lines) requireTextWithinLimit((size += line.length));
      return lines;
    });
  return [...titles, ...records];
}

/** A sheet or a CSV file. Each row names its columns, so that it stands alone in whichever passage it falls. */
export function sheetText(rows: SheetRow[]): string {
  const tables = tablesOf(rows.map((row) => ({ ...row, cells: row.cells.map(inOneLine) })));
  return asProse(tables.map((table) => tableLines(table).join('\n')).join('\n\n'));
}
