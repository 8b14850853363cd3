import { isFigure } from '../header';
import type { Cell, Grid } from '../table';
import { type Block, type Column, type Line, median, middleOf, overlap } from './page';
import { isMostlyRightToLeft, rowText } from './pieces';

// Tables without lines, which show only in how their text is aligned.

/** A cell's text, or one line of it where the order of drawing does not show the rest. */
export interface Entry extends Column {
  text: string;
  /** The places of its first and last piece in the order of drawing. */
  first: number;
  last: number;
  /** Of a cell that is merged downwards, the height to which it goes. */
  reach?: number;
}

export interface Row {
  entries: Entry[];
  /** The baselines of its first line and its last. */
  y: number;
  bottom: number;
  size: number;
}

/** In heights of a letter. */
const ROW_GAP = 3.6;
/** A line of a column of prose has at least this many characters. */
export const PROSE_CHARS = 25;

function lineOf({ entries, y, size }: Row): Line {
  return { kind: 'line', text: rowText(entries.map(({ text }) => text)), y, size };
}

/** A row that is in no table. Blocks of text side by side, such as two addresses, are read one after the other. */
function linesOf(row: Row): Line[] {
  const isBlocks = row.entries.filter(({ text }) => text.includes('\n')).length > 1;
  const parts = isBlocks ? row.entries.map((entry) => ({ ...row, entries: [entry] })) : [row];
  return parts.map(lineOf).flatMap((line) => {
    const texts = line.text.split('\n');
    const step = (row.y - row.bottom) / Math.max(texts.length - 1, 1);
    return texts.map((text, at) => ({ ...line, text, y: row.y - at * step }));
  });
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
    const gap = above && at > start ? (above.bottom - row.y) / row.size : 0;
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

/**
 * Whether a line holds only further lines of the cells above it, in a table that is drawn line by line. They start in
 * lower case, or are set closer than the rows are.
 */
function goesOnAbove(cells: Grid[number], above: Grid[number], isClose: boolean): boolean {
  const count = (row: Grid[number]): number => row.filter(Boolean).length;
  const goesOn = ({ text }: Cell, before: string = ''): boolean =>
    isClose ? before !== '' && !isFigure(before) : /^\p{Ll}/u.test(text) && /\p{L}.*[ -]/u.test(before);
  return count(cells) < count(above) && cells.every((cell, at) => !cell || goesOn(cell, above[at]?.text));
}

function gridOf(rows: Row[], columns: Column[]): Grid {
  const grid: Grid = [];
  const reaches = new Map<Cell | undefined, number | undefined>();
  const isDrawnByCell = rows.some(({ y, bottom }) => y > bottom);
  const stepTo = (at: number): number => (rows[at - 1]?.bottom ?? Infinity) - (rows[at]?.y ?? 0);
  const rowStep = median(
    rows.flatMap(({ entries }, at) => (at > 1 && entries.length > columns.length / 2 ? stepTo(at) : [])),
  );
  for (const [index, { entries, y, size }] of rows.entries()) {
    const cells: Grid[number] = columns.map(() => undefined);
    for (const entry of entries) {
      const places = columns.flatMap((column, at) => (overlap(column, entry) >= 0 ? at : []));
      const earlier = cells[places[0] ?? 0];
      const cell = { text: earlier ? rowText([earlier.text, entry.text]) : entry.text };
      reaches.set(cell, entry.reach);
      // Only a heading stands for each column under it.
      for (const at of grid.length === 0 ? places : places.slice(0, 1)) cells[at] = cell;
    }
    const above = grid.at(-1) ?? [];
    const isClose = grid.length > 1 && stepTo(index) < Math.min(0.85 * rowStep, 1.5 * size);
    if (!(isDrawnByCell && cells[0]) && goesOnAbove(cells, above, isClose)) {
      for (const [at, cell] of cells.entries()) if (cell && above[at]) above[at].text += `\n${cell.text}`;
      continue;
    }
    const reachesHere = (cell: Cell | undefined): boolean => (reaches.get(cell) ?? Infinity) < y + size / 2;
    grid.push(cells.map((cell, at) => cell ?? (reachesHere(above[at]) ? above[at] : undefined)));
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
  if (!header || body.length === 0 || isLabelled) return rows.flatMap(linesOf);
  const found = columnsOf(rows);
  const prose = rows.every(({ y, bottom }) => y === bottom) && asProseColumns(rows, found);
  if (prose) return prose;
  const columns = placeHeadings(header, body, found);
  if (columns.length < 2) return rows.flatMap(linesOf);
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
