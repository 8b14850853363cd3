import { isFigure } from '../header';
import type { Cell, Grid } from '../table';
import { type Block, type Column, type Line, median, middleOf, overlap } from './page';
import { isMostlyRightToLeft, rowText } from './pieces';

// Tables without lines, which show only in how their text is aligned.

/** What a cell has on one line. */
export interface Entry extends Column {
  text: string;
}

export interface Row {
  entries: Entry[];
  y: number;
  size: number;
}

/** In heights of a letter. */
const ROW_GAP = 3.6;
/** A line of a column of prose has at least this many characters. */
export const PROSE_CHARS = 25;

export function lineOf({ entries, y, size }: Row): Line {
  return { kind: 'line', text: rowText(entries.map(({ text }) => text)), y, size };
}

const hasFigure = ({ entries }: Row): boolean => entries.some(({ text }) => isFigure(text));

/** The end of the rows from `start` on that could be one table. */
function endOfTable(rows: Row[], start: number): number {
  const span = { x: Infinity, end: -Infinity };
  let [end, widest] = [start, 0];
  for (let at = start; at < Math.min(rows.length, end + 4); at++) {
    const [above, row] = [rows[at - 1], rows[at]];
    const [first, last] = [row?.entries[0], row?.entries.at(-1)];
    if (!row || !first || !last) break;
    const gap = above && at > start ? (above.y - row.y) / row.size : 0;
    const count = row.entries.length;
    const opensAnother = count > widest && !hasFigure(row) && at - start > 1;
    // A running header has two or three parts too.
    const followsMargin = at === start + 1 && gap > 2.5 && (count > widest || (above && hasFigure(above)));
    if (gap > ROW_GAP || opensAnother || followsMargin) break;
    if (count > 1) {
      [end, widest] = [at + 1, Math.max(widest, count)];
      [span.x, span.end] = [Math.min(span.x, first.x), Math.max(span.end, last.end)];
    } else if (first.end - first.x > 0.7 * (span.end - span.x) || row.size > 1.15 * (above?.size ?? 0)) break;
    // Alone on its row, it still belongs under its heading.
    else if (at === end && gap < 2 && first.x > span.x + 4 * row.size) end = at + 1;
  }
  return end;
}

/** The fullest rows say where the columns are. An entry across several of them widens none. */
function columnsOf(rows: Row[]): Column[] {
  const columns: Column[] = [];
  for (const { entries } of rows.toSorted((a, b) => b.entries.length - a.entries.length))
    for (const entry of entries) {
      const [column, second] = columns.filter((each) => overlap(each, entry) > 0);
      if (!column) columns.push({ x: entry.x, end: entry.end });
      else if (!second)
        [column.x, column.end] = [Math.min(column.x, entry.x), Math.max(column.end, entry.end)];
    }
  return columns.sort((a, b) => a.x - b.x);
}

/** A heading may stand beside its figures, as one on the left over numbers on the right, or between two columns. */
function placeHeadings(header: Row, body: Row[], columns: Column[]): Column[] {
  const isUsed = (column: Column, rows: Row[]): boolean =>
    rows.some(({ entries }) => entries.some((entry) => overlap(entry, column) > 0));
  const kept = new Set(columns);
  const unheaded = new Set(columns.filter((column) => !isUsed(column, [header])));
  const hasSubheader = body[0] !== undefined && !hasFigure(body[0]);
  for (const [at, column] of columns.entries()) {
    const heading = header.entries.find((entry) => overlap(entry, column) > 0);
    if (!heading || isUsed(column, body)) continue;
    const [nearer, other] = [columns[at - 1], columns[at + 1]]
      .filter((each): each is Column => each !== undefined && unheaded.has(each))
      .sort((a, b) => overlap(b, column) - overlap(a, column));
    if (!nearer) continue;
    kept.delete(column);
    for (const under of other && hasSubheader ? [nearer, other] : [nearer]) {
      unheaded.delete(under);
      [heading.x, heading.end] = [
        Math.min(heading.x, middleOf(under)),
        Math.max(heading.end, middleOf(under)),
      ];
    }
  }
  return [...kept];
}

/** The second line of a cell starts in lower case, under a cell that is filled. */
function goesOnAbove(cells: (Cell | undefined)[], above: (Cell | undefined)[]): boolean {
  const count = (row: (Cell | undefined)[]): number => row.filter(Boolean).length;
  return (
    count(cells) < count(above) &&
    cells.every(
      (cell, at) => !cell || (/^\p{Ll}/u.test(cell.text) && /\p{L}.*[ -]/u.test(above[at]?.text ?? '')),
    )
  );
}

function gridOf(rows: Row[], columns: Column[]): Grid {
  const grid: Grid = [];
  for (const { entries } of rows) {
    const cells: Grid[number] = columns.map(() => undefined);
    for (const entry of entries) {
      const places = columns.flatMap((column, at) => (overlap(column, entry) >= 0 ? at : []));
      const earlier = cells[places[0] ?? 0];
      const cell = { text: earlier ? rowText([earlier.text, entry.text]) : entry.text };
      // Only a heading stands for each column under it.
      for (const at of grid.length === 0 ? places : places.slice(0, 1)) cells[at] = cell;
    }
    const above = grid.at(-1);
    if (!above || !goesOnAbove(cells, above)) grid.push(cells);
    else for (const [at, cell] of cells.entries()) if (cell && above[at]) above[at].text += `\n${cell.text}`;
  }
  return grid;
}

/** Columns of prose that were drawn line by line across the page, each of which is read down. */
function asProseColumns(rows: Row[], columns: Column[]): Line[] | undefined {
  const byColumn = columns.map((column) =>
    rows.flatMap((row) =>
      row.entries
        .filter((entry) => overlap(entry, column) > 0)
        .map((entry) => lineOf({ ...row, entries: [entry] })),
    ),
  );
  const isProse = (lines: Line[]): boolean =>
    median(lines.map(({ text }) => text.length)) >= PROSE_CHARS &&
    lines.filter(({ text }) => /^\p{Ll}/u.test(text)).length >= lines.length / 3;
  const entries = rows.reduce((sum, row) => sum + row.entries.length, 0);
  if (!byColumn.every(isProse) || byColumn.flat().length !== entries) return undefined;
  return byColumn.flat();
}

function blocksOfRun(rows: Row[]): Block[] {
  const [header, ...body] = rows;
  const full = rows.filter(({ entries }) => entries.length > 1);
  const isLabelled = full.every(
    ({ entries }) => entries.length === 2 && /[:：]$/.test(entries[0]?.text ?? ''),
  );
  if (!header || body.length === 0 || isLabelled) return rows.map(lineOf);
  const found = columnsOf(rows);
  const prose = asProseColumns(rows, found);
  if (prose) return prose;
  const columns = placeHeadings(header, body, found);
  if (columns.length < 2) return rows.map(lineOf);
  return [{ kind: 'table', grid: gridOf(rows, columns), columns, y: header.y }];
}

/** Rows as lines and tables. */
export function blocksOf(rows: Row[]): Block[] {
  const blocks: Block[][] = [];
  for (let at = 0; at < rows.length;) {
    const end = (rows[at]?.entries.length ?? 0) > 1 ? Math.max(endOfTable(rows, at), at + 1) : at + 1;
    blocks.push(blocksOfRun(rows.slice(at, end)));
    at = end;
  }
  return blocks.flat();
}

/** A table in Arabic or Hebrew starts on the right. */
export function inReadingOrder(grid: Grid): Grid {
  const text = grid.flatMap((row) => row.map((cell) => cell?.text ?? '')).join('');
  return isMostlyRightToLeft(text) ? grid.map((row) => row.toReversed()) : grid;
}
