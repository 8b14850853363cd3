import { isFigure } from '../header';
import type { Cell, Grid } from '../table';
import { type Box, firstWhere, type Glyph, type Layer, middleOf, type Table } from './page';
import { linesOf, piecesOf, rowsOf, runsOf } from './pieces';
import { tableRows, wrappedRows } from './wrapped-rows';

/** Lines this near each other meet, or are one. */
const SNAP = 3;
/** More lines than this are a drawing. */
const MAX_RULES = 1500;

/** A line at `at` on one axis, which runs along the other. */
interface Stretch {
  at: number;
  from: number;
  to: number;
}

interface Lattice {
  across: Stretch[];
  down: Stretch[];
}

/** Programs draw the border of each cell by itself. */
function merged(stretches: Stretch[]): Stretch[] {
  const byPlace = stretches.toSorted((a, b) => a.at - b.at);
  return runsOf(byPlace, (_last, next, [first = next]) => next.at - first.at <= SNAP).flatMap((aligned) => {
    const lines: Stretch[] = [];
    const at = aligned[0]?.at ?? 0;
    for (const { from, to } of aligned.toSorted((a, b) => a.from - b.from)) {
      const last = lines.at(-1);
      if (last && from <= last.to + SNAP) last.to = Math.max(last.to, to);
      else lines.push({ at, from, to });
    }
    return lines;
  });
}

const reaches = ({ from, to }: Stretch, at: number): boolean => at >= from - SNAP && at <= to + SNAP;

/** The sets of lines that touch each other, smallest first, so that a frame around a table does not take its text. */
function latticesOf(rules: Box[]): Lattice[] {
  const isLevel = ({ top, bottom }: Box): boolean => top - bottom < 0.01;
  const across = merged(
    rules.filter(isLevel).map(({ top, left, right }) => ({ at: top, from: left, to: right })),
  );
  const down = merged(
    rules
      .filter((rule) => !isLevel(rule))
      .map(({ left, bottom, top }) => ({ at: left, from: bottom, to: top })),
  );
  if (across.length + down.length > MAX_RULES) return [];
  let lattices: Lattice[] = across.map((line) => ({ across: [line], down: [] }));
  for (const line of down) {
    const touched = new Set(
      lattices.filter((each) =>
        each.across.some((other) => reaches(other, line.at) && reaches(line, other.at)),
      ),
    );
    if (touched.size === 0) continue;
    lattices = lattices.filter((each) => !touched.has(each));
    lattices.push({
      across: [...touched].flatMap((each) => each.across),
      down: [...[...touched].flatMap((each) => each.down), line],
    });
  }
  const length = ({ down }: Lattice): number => Math.max(...down.map(({ from, to }) => to - from));
  return lattices.filter(({ down }) => down.length > 0).sort((a, b) => length(a) - length(b));
}

/** Where the lines are, and where those that cross them end, as a table may have no outer border. */
function edgesOf(lines: Stretch[], crossing: Stretch[]): number[] {
  const ends = [Math.min(...crossing.map(({ from }) => from)), Math.max(...crossing.map(({ to }) => to))];
  const places = lines.map(({ at }) => at);
  const outer = ends.filter((end) => places.every((at) => Math.abs(at - end) > 2 * SNAP));
  return [...new Set([...places, ...outer])].sort((a, b) => a - b);
}

/** A place with no line to its left, or above it, is part of that cell. Rows are from the top. */
function cellsOf({ across, down }: Lattice, xs: number[], ys: number[]): Glyph[][][] {
  const bordersAt = (lines: Stretch[], edges: number[]): Stretch[][] =>
    edges.map((edge) => lines.filter(({ at }) => at === edge));
  const [lefts, tops] = [bordersAt(down, xs), bordersAt(across, ys)];
  const isOpen = (borders: Stretch[] = [], from: number, to: number): boolean =>
    !borders.some((line) => line.from < (from + to) / 2 && line.to > (from + to) / 2);
  const cells: Glyph[][][] = [];
  for (const [row, bottom] of ys.slice(1).entries()) {
    const line: Glyph[][] = [];
    for (const [column, right] of xs.slice(1).entries()) {
      const left = isOpen(lefts[column], bottom, ys[row] ?? 0) ? line.at(-1) : undefined;
      const above = isOpen(tops[row], xs[column] ?? 0, right) ? cells.at(-1)?.[column] : undefined;
      line.push(left ?? above ?? []);
    }
    cells.push(line);
  }
  return cells;
}

/** A statement has lines between its columns but none between its rows, so a cell holds a whole column of figures. */
function unruledRows(row: Glyph[][], lines: string[][], drawn: Glyph[]): Grid | undefined {
  const figures = lines.map((each) => each.filter((line) => isFigure(line)).length);
  const tall = lines.filter((each) => each.length > 1).length;
  const isStatement = tall > 0 && figures.reduce((sum, count) => sum + count, 0) > 1;
  if (!isStatement || new Set(row).size < row.length) return undefined;
  const columnOf = new Map(row.flatMap((glyphs, at) => glyphs.map((glyph) => [glyph, at])));
  const pieces = runsOf(
    drawn.filter((glyph) => columnOf.has(glyph)),
    (last, next) => columnOf.get(last) === columnOf.get(next),
  ).flatMap(piecesOf);
  const parts = tableRows(pieces, wrappedRows(pieces)).map(
    (cells) => new Set(cells.flat().flatMap(({ glyphs }) => glyphs)),
  );
  const grid = parts.map((part) =>
    row.map((glyphs) => ({ text: linesOf(glyphs.filter((glyph) => part.has(glyph))).join('\n') })),
  );
  const entries = grid.filter(
    (cells) => cells.some(({ text }) => isFigure(text)) && cells.filter(({ text }) => text).length > 1,
  );
  return entries.length > 1 ? grid : undefined;
}

function gridOf(cells: Glyph[][][], drawn: Glyph[]): Grid {
  const read = new Map<Glyph[], Cell & { lines: string[] }>();
  for (const glyphs of new Set(cells.flat())) {
    const lines = linesOf(glyphs);
    read.set(glyphs, { lines, text: lines.join('\n') });
  }
  return cells.flatMap((row, at) => {
    const whole = row.map((glyphs) => read.get(glyphs));
    const isMerged = row.some((glyphs, column) =>
      [cells[at - 1]?.[column], cells[at + 1]?.[column]].includes(glyphs),
    );
    return (
      (!isMerged &&
        unruledRows(
          row,
          whole.map((cell) => cell?.lines ?? []),
          drawn,
        )) || [whole]
    );
  });
}

/** The tables that are drawn with lines, by the glyphs that they take. */
export function ruledTables({ glyphs, rules }: Layer): Map<Glyph, Table> {
  const taken = new Map<Glyph, Table>();
  for (const lattice of latticesOf(rules)) {
    const [xs, ys] = [edgesOf(lattice.down, lattice.across), edgesOf(lattice.across, lattice.down).reverse()];
    if (xs.length < 3 || ys.length < 3) continue;
    const cells = cellsOf(lattice, xs, ys);
    const inside = glyphs.filter((glyph) => {
      const row = firstWhere(ys, (y) => y < glyph.y + 0.3 * glyph.size) - 1;
      const cell = taken.has(glyph)
        ? undefined
        : cells[row]?.[firstWhere(xs, (x) => x > middleOf(glyph)) - 1];
      return cell?.push(glyph);
    });
    const fullRows = cells.filter((row) => new Set(row.filter((cell) => cell.length > 0)).size > 1);
    // Where the lines leave columns in one cell, the places of the text say more than they do.
    const hasColumns = (cell: Glyph[]): boolean =>
      rowsOf(piecesOf(cell)).filter((row) => row.length > 2).length > 2;
    if (fullRows.length < 2 || [...new Set(cells.flat())].some(hasColumns)) continue;
    const columns = xs.slice(1).map((end, at) => ({ x: xs[at] ?? 0, end }));
    const table: Table = { kind: 'table', grid: gridOf(cells, inside), columns, y: ys[0] ?? 0 };
    for (const glyph of inside) taken.set(glyph, table);
  }
  return taken;
}
