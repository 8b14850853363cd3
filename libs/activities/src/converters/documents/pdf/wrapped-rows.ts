import { isFigure } from '../header';
import { type Column, firstWhere, overlap, type Piece } from './page';
import { pieceOf, rowsOf, runsOf, textOf } from './pieces';

// Programs draw a table cell by cell, so the order of drawing tells a cell's next line from the next row.

/** The cells of a row from the left, each as its lines. */
export type WrappedRow = Piece[][];

/** The most from a line to the next of its cell, in heights of a letter. */
const LINE_STEP = 1.7;
const WORD_STEP = 1.5;
const SHORT_CHARS = 20;
const WORD_GAP = 5;
const CELL_LINES = 20;
/** The most that two cells keep clear between their texts. */
const PADDING = 2.5;
/** Blocks of this many lines side by side are columns of prose, or of a table that is drawn column by column. */
const TALL = 5;

export function extentOf(lines: Piece[]): Column & { top: number; bottom: number } {
  return {
    x: lines.reduce((least, { x }) => Math.min(least, x), Infinity),
    end: lines.reduce((most, { end }) => Math.max(most, end), -Infinity),
    top: lines.reduce((most, { y }) => Math.max(most, y), -Infinity),
    bottom: lines.reduce((least, { y }) => Math.min(least, y), Infinity),
  };
}

function isNextLine(line: Piece, next: Piece): boolean {
  const step = (line.y - next.y) / line.size;
  const isAlike = Math.abs(line.size - next.size) < 0.2 * line.size;
  if (!isAlike || step < 0.8 || step > LINE_STEP || overlap(line, next) <= 0) return false;
  if (line.glyphs.length >= SHORT_CHARS) return true;
  // One word or figure over another is more often a cell over the next.
  const text = textOf(line);
  if (isFigure(textOf(next))) return text.includes(' ') && !isFigure(text);
  return step <= WORD_STEP || text.includes(' ');
}

/** Whether the next line's first word had no room before `edge`, where the next cell's text starts. */
function isFull(line: Piece, next: Piece, edge: number): boolean {
  const space = next.glyphs.findIndex(({ spaced }, at) => spaced && at > 0);
  const word = (next.glyphs[space - 1]?.end ?? next.end) - next.x;
  return line.end + word > edge - PADDING * line.size;
}

/** Justifying a narrow cell can set the words of a line as far apart as cells are. This makes each such line one piece. */
export function withJustifiedLines(pieces: Piece[]): Piece[] {
  const runs = runsOf(
    pieces,
    (last, next) =>
      Math.abs(last.y - next.y) < 0.1 && next.x > last.end && next.x - last.end < WORD_GAP * last.size,
  );
  return runs.flatMap((run, at) => {
    const [[below, beside] = [], [after] = []] = [runs[at + 1], runs[at + 2]];
    if (run.length < 2 || !below || beside) return run;
    const line = pieceOf(run.flatMap(({ glyphs }) => glyphs));
    const isUnderAll = run.slice(0, 2).every((piece) => overlap(piece, below) > 0);
    const goesOn =
      isUnderAll && isNextLine(line, below) && below.x > line.x - 0.5 && below.end < line.end + 0.5;
    if (!goesOn || run.some((piece) => isFigure(textOf(piece)))) return run;
    const isCell = after !== undefined && after.x > line.end && after.y > below.y - 0.1;
    return isCell || below.end - below.x > line.end - line.x - 1 ? [line] : run;
  });
}

/** Pieces that are drawn down a cell and then on to the right. The first cell may still have other text above it. */
function drawnRows(pieces: Piece[]): WrappedRow[] {
  const rows: WrappedRow[] = [];
  for (const piece of pieces) {
    const row = rows.at(-1) ?? [];
    const [cell = [], before] = [row.at(-1), row.at(-2)];
    const last = cell.at(-1);
    const isClearOf = (lines: Piece[]): boolean => lines.every(({ end }) => piece.x - end > 0.5 * piece.size);
    if (last && isNextLine(last, piece) && (!before || isClearOf(row.length > 2 ? before : before.slice(-1))))
      cell.push(piece);
    else if (last && piece.y > last.y - 0.5 * last.size && isClearOf(before ? cell : [last]))
      row.push([piece]);
    else rows.push([[piece]]);
  }
  return rows;
}

/** Without the paragraph, or the title of a group of rows, that stands right above the first cell. */
function firstCellOf([lines = [], ...others]: WrappedRow, next: Piece | undefined): Piece[] {
  const beside = extentOf(others.flat());
  const bottom = Math.min(beside.bottom, lines.at(-1)?.y ?? 0);
  const outside = lines.findLastIndex((line, at) => {
    const below = lines[at + 1];
    if (!below) return false;
    if (line.end > beside.x - 0.5 * line.size) return true;
    if (line.y < beside.top + 0.5 * line.size) return false;
    if (textOf(line).endsWith(':')) return true;
    const rowsArePadded = !next || bottom - next.y > 1.1 * (line.y - below.y);
    const isCentred = line.y - beside.top < beside.bottom - bottom + 0.3 * line.size;
    if (rowsArePadded && isCentred) return false;
    const wraps = isFull(line, below, beside.x);
    if (/^\p{Ll}/u.test(textOf(below))) return !wraps && line.glyphs.length < SHORT_CHARS;
    return !wraps || !rowsArePadded;
  });
  return lines.slice(outside + 1);
}

function isOneRow(row: WrappedRow, byHeight: Piece[]): boolean {
  const counts = row.map(({ length }) => length);
  const [fewest, most] = [Math.min(...counts), Math.max(...counts)];
  if (most === 1 || most > CELL_LINES || fewest >= TALL) return false;
  const all = new Set(row.flat());
  const whole = extentOf([...all]);
  const tallest = extentOf(row[counts.indexOf(most)] ?? []);
  const slack = 0.6 * (row[0]?.[0]?.size ?? 0);
  if (whole.top > tallest.top + slack || whole.bottom < tallest.bottom - slack) return false;
  // Short lines, level in every column, are rows of a table that is drawn column by column.
  const wraps = (lines: Piece[], at: number): boolean =>
    lines.slice(1).every((next, line) => isFull(lines[line] ?? next, next, row[at + 1]?.[0]?.x ?? 0));
  if (fewest === most && most > 2 && !row.every(wraps)) return false;
  const level = byHeight.slice(
    firstWhere(byHeight, ({ y }) => y > whole.bottom - slack),
    firstWhere(byHeight, ({ y }) => y > whole.top + slack),
  );
  return level.every((piece) => all.has(piece) || overlap(piece, whole) <= 0);
}

/** The rows that have a cell of several lines, by their pieces. */
export function wrappedRows(pieces: Piece[]): Map<Piece, WrappedRow> {
  const byHeight = pieces.toSorted((a, b) => a.y - b.y);
  const found = new Map<Piece, WrappedRow>();
  const rows = drawnRows(pieces);
  for (const [at, drawn] of rows.entries()) {
    if (drawn.length < 2 || drawn.every(({ length }) => length === 1)) continue;
    const row = [firstCellOf(drawn, rows[at + 1]?.[0]?.[0]), ...drawn.slice(1)];
    if (isOneRow(row, byHeight)) for (const piece of row.flat()) found.set(piece, row);
  }
  return found;
}

/** From the top: the wrapped rows, and a row for each baseline of the rest. */
export function tableRows(pieces: Piece[], wrapped: Map<Piece, WrappedRow>): WrappedRow[] {
  const plain = rowsOf(pieces.filter((piece) => !wrapped.has(piece))).map((row) =>
    row.map((piece) => [piece]),
  );
  const tall = [...new Set(pieces.map((piece) => wrapped.get(piece)))].filter((row) => row !== undefined);
  return [...plain, ...tall]
    .map((row) => ({ row, top: extentOf(row.flat()).top }))
    .sort((a, b) => b.top - a.top)
    .map(({ row }) => row);
}
