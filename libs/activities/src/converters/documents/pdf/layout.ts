import { UNSPACED } from '../table';
import { blocksOf, type Entry, PROSE_CHARS, type Row } from './aligned-tables';
import { type Block, type Glyph, type Layer, overlap, type Piece, type Table } from './page';
import { piecesOf, runsOf, textOf } from './pieces';
import { ruledTables } from './ruled-tables';
import { liftTallCells } from './tall-cells';
import { extentOf, tableRows, withJustifiedLines, type WrappedRow, wrappedRows } from './wrapped-rows';

/** A column of prose has at least this many lines. */
const COLUMN_LINES = 5;
/** What stands apart from the text that it belongs to: a bullet, an item's number, a box, or a currency. */
const MARKER = /^([•◦▪■●○‣·–*☐☒☑✓\ufffd-]|o|\(?(\d{1,3}|[a-zA-Z]|[ivx]{1,5})[.)])$/;
const CLAUSE = /^\d{1,2}(\.\d{1,3})+\.?$/;
const LEADER_DOTS = 6;

function isLong({ glyphs }: Piece): boolean {
  return glyphs.length * (UNSPACED.test(glyphs[0]?.text ?? '') ? 2 : 1) >= PROSE_CHARS;
}

/** Where drawing goes back up the page, it starts either the next column or the next cell of the same rows. */
function startsColumn(before: Piece[], after: Piece[]): boolean {
  const [start] = after;
  const bottom = before.at(-1)?.y ?? 0;
  if (!start) return false;
  const beside = before.filter((piece) => piece.y <= start.y + start.size && overlap(piece, start) <= 0);
  const next = after.filter(({ y, size }) => y >= bottom - size);
  const baselines = new Set(beside.flatMap(({ y }) => [-1, 0, 1].map((shift) => Math.round(y) + shift)));
  const isAligned = next.filter(({ y }) => baselines.has(Math.round(y))).length > next.length / 2;
  if (!isAligned && Math.min(beside.length, next.length) >= COLUMN_LINES) return true;
  return beside.filter(isLong).length >= COLUMN_LINES && next.filter(isLong).length >= next.length / 4;
}

/** The columns of a page, in the order in which they are drawn. */
function flowsOf(pieces: Piece[], wrapped: Map<Piece, WrappedRow>): Piece[][] {
  const descents = runsOf(
    pieces,
    (last, next) =>
      next.y - last.y < 1.5 * next.size || (wrapped.has(next) && wrapped.get(next) === wrapped.get(last)),
  );
  // A table within a column goes up and down too, so all of the flow counts, and not only its last descent.
  const flows = runsOf(descents, (last, next, flow) => {
    const isFar = (next[0]?.y ?? 0) - (last.at(-1)?.y ?? 0) > 12 * (next[0]?.size ?? 0);
    return !startsColumn(isFar ? flow.slice(-50).flat() : last, next);
  });
  return flows.map((flow) => flow.flat());
}

/** Whether a wide gap is only that after a marker, or after a sentence in a justified line. */
function belongTogether(left: Entry, right: Entry, size: number, count: number): boolean {
  const gap = (right.x - left.end) / size;
  if (left.text.length >= PROSE_CHARS)
    return (
      gap < 1.8 && !left.text.includes('\n') && /[.,;:!?]$/.test(left.text) && /^\p{L}/u.test(right.text)
    );
  if (count !== 2) return false;
  return MARKER.test(left.text) ? gap < 4 : gap < 2.5 && CLAUSE.test(left.text) && /^\p{L}/u.test(right.text);
}

/** `order` has the place of each piece in the order of drawing, by its outer glyphs. */
function rowOf(cells: Piece[][], order: Map<Glyph | undefined, number>): Row {
  const entries: Entry[] = [];
  for (const lines of cells) {
    const { x, end } = extentOf(lines);
    const [first = NaN, drawnLast = NaN] = [0, -1].map((at) => order.get(lines.at(at)?.glyphs.at(at)));
    const entry = { text: lines.map(textOf).join('\n'), x, end, first, last: drawnLast };
    const last = entries.at(-1);
    if (last && belongTogether(last, entry, lines[0]?.size ?? 0, cells.length))
      Object.assign(last, {
        text: `${last.text.replace(/^\ufffd$/, '•')} ${entry.text}`,
        end,
        last: entry.last,
      });
    else if (last && /^\p{Sc}$/u.test(last.text))
      Object.assign(last, entry, { text: last.text + entry.text, first: last.first });
    else entries.push(entry);
  }
  const pieces = cells.flat();
  const size = pieces.reduce((least, piece) => Math.min(least, Math.round(piece.size)), Infinity);
  const { top, bottom } = extentOf(cells.length < pieces.length ? pieces : pieces.slice(0, 1));
  return { entries, y: top, bottom, size };
}

function rowsOfFlow(pieces: Piece[], wrapped: Map<Piece, WrappedRow>): Row[] {
  const order = new Map<Glyph | undefined, number>();
  for (const [at, { glyphs }] of pieces.entries()) order.set(glyphs[0], at).set(glyphs.at(-1), at);
  return liftTallCells(tableRows(pieces, wrapped).map((cells) => rowOf(cells, order)));
}

/** The dots that lead the eye from an item to its price or page are a gap between two cells. */
function withoutLeaders(glyphs: Glyph[]): Glyph[] {
  const runs = runsOf(glyphs, (last, next) => last.text === '.' && next.text === '.');
  return runs.length === glyphs.length ? glyphs : runs.filter((run) => run.length < LEADER_DOTS).flat();
}

/** A layer's lines and tables, in the order of reading. */
export function layOut(layer: Layer): Block[] {
  const ruled = ruledTables(layer);
  const placed = new Set<Table>();
  // A table keeps one glyph, which stands for it while the page is put in order.
  const pieces = runsOf(
    withoutLeaders(layer.glyphs),
    (last, next) => ruled.get(last) === ruled.get(next),
  ).flatMap((glyphs) => {
    const table = glyphs[0] && ruled.get(glyphs[0]);
    if (!table) return withJustifiedLines(piecesOf(glyphs));
    return placed.has(table) || !placed.add(table) ? [] : piecesOf(glyphs.slice(0, 1));
  });
  const tableOf = ({ glyphs: [first] }: Piece): Table | undefined => first && ruled.get(first);
  const wrapped = wrappedRows(pieces.filter((piece) => !tableOf(piece)));
  return flowsOf(pieces, wrapped).flatMap((flow) => {
    const tables = flow.flatMap((piece) => tableOf(piece) ?? []).sort((a, b) => b.y - a.y);
    const rows = rowsOfFlow(
      flow.filter((piece) => !tableOf(piece)),
      wrapped,
    );
    return [...tables, undefined].flatMap((table, at) => {
      const [top, bottom] = [tables[at - 1]?.y ?? Infinity, table?.y ?? -Infinity];
      return [...blocksOf(rows.filter(({ y }) => y < top && y >= bottom)), ...(table ? [table] : [])];
    });
  });
}
