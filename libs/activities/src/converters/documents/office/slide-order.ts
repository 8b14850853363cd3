import { markdownTable } from '../table';

// A slide stores its shapes from back to front, which says little of the order in which they are read.

export interface Frame {
  x: [from: number, to: number];
  y: [from: number, to: number];
}

interface Placed {
  blocks: string[];
  frame: Frame | undefined;
}

type Framed = Placed & { frame: Frame };

/** Boxes are larger than their text, so those that overlap by up to this share of a side are still apart. */
const MARGIN = 0.15;
const HEADING_CHARS = 40;
/** More are a drawing. */
const MAX_SHAPES = 300;

/** Split wherever a line could run between them. */
function strips(shapes: Framed[], axis: keyof Frame): Framed[][] {
  const all: Framed[][] = [];
  let reach = -Infinity;
  for (const shape of shapes.toSorted((a, b) => a.frame[axis][0] - b.frame[axis][0])) {
    const [from, to] = shape.frame[axis];
    if (from + MARGIN * (to - from) >= reach) all.push([]);
    all.at(-1)?.push(shape);
    reach = Math.max(reach, to - MARGIN * (to - from));
  }
  return all;
}

/** Whether a row of shapes goes on the grid of those above it, with no more than one in each place. */
function goesUnder(grid: Framed[][], row: Framed[]): boolean {
  const width = strips(grid.flat(), 'x').length;
  const joined = strips([...grid.flat(), ...row], 'x').length;
  const isRow = (shapes: Framed[]): boolean =>
    shapes.length > 1 &&
    strips(shapes, 'x').length === shapes.length &&
    shapes.every(({ blocks }) => blocks.length === 1 && !blocks[0]?.includes('| --- |'));
  const [header = []] = grid;
  return (
    isRow(header) &&
    header.every(({ blocks: [text = ''] }) => text.length <= HEADING_CHARS) &&
    isRow(row) &&
    joined >= Math.max(width, row.length) &&
    joined <= header.length + 1
  );
}

function tableOf(grid: Framed[][]): string {
  const columns = strips(grid.flat(), 'x');
  return markdownTable(
    grid.map((row) =>
      columns.map((column) => ({
        text: row.find((shape) => column.includes(shape))?.blocks[0]?.replaceAll('\n', '\n\n') ?? '',
      })),
    ),
  );
}

function arranged(shapes: Framed[]): string[] {
  const rows = strips(shapes, 'y');
  if (rows.length < 2) {
    const columns = strips(shapes, 'x');
    return columns.length > 1 ? columns.flatMap(arranged) : shapes.flatMap(({ blocks }) => blocks);
  }
  const grids: Framed[][][] = [];
  for (const row of rows) {
    const grid = grids.at(-1);
    if (grid && goesUnder(grid, row)) grid.push(row);
    else grids.push([row]);
  }
  return grids.flatMap((grid) => (grid.length > 1 ? tableOf(grid) : arranged(grid.flat())));
}

/** From the top and from the left. Boxes that stand in rows and columns, such as prices under plans, are a table. */
export function inReadingOrder(placed: Placed[]): string[] {
  const shapes = placed.filter(({ blocks }) => blocks.length > 0);
  const framed = shapes.filter((shape): shape is Framed => shape.frame !== undefined);
  return framed.length === shapes.length && shapes.length <= MAX_SHAPES
    ? arranged(framed)
    : shapes.flatMap(({ blocks }) => blocks);
}
