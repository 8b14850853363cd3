import { firstLine } from '@forge/domain';
import stringWidth from 'string-width';
import { lines, oneLine, styled, type Styled, type Text } from './text';

export type Cell = string | Styled;

/** By heading, in order. Free text goes last, where it is cut to fit the terminal. */
export type Columns<T> = Record<string, (row: T) => Cell>;

const GAP = 2;
const LAST_COLUMN = { least: 30, piped: 200 };

function textOf(cell: Cell): string {
  return typeof cell === 'string' ? cell : cell.text;
}

function withText(cell: Cell, text: string): Cell {
  return typeof cell === 'string' ? text : { ...cell, text };
}

/** Rows of cells, each on one line, in columns. */
export function aligned(rows: Cell[][], screenWidth = Infinity): Text {
  const cleaned = rows.map((row) => row.map((cell) => withText(cell, oneLine(textOf(cell)))));
  const widths: number[] = [];
  for (const row of cleaned) {
    row.slice(0, -1).forEach((cell, index) => {
      widths[index] = Math.max(widths[index] ?? 0, stringWidth(textOf(cell)) + GAP);
    });
  }
  const room = Math.max(screenWidth - widths.reduce((sum, width) => sum + width, 0), LAST_COLUMN.least);
  return lines(
    cleaned.map((row) => {
      const last = row.findLastIndex((cell) => textOf(cell) !== '');
      return row.slice(0, last + 1).map((cell, index) => {
        const text = textOf(cell);
        if (index === last) return withText(cell, firstLine(text, widths[index] ?? room));
        return [cell, ' '.repeat((widths[index] ?? 0) - stringWidth(text))];
      });
    }),
  );
}

export function table<T>(rows: T[], columns: Columns<T>): Text {
  const heading = Object.keys(columns).map((name) => styled('dim', name));
  const body = rows.map((row) => Object.values(columns).map((cell) => cell(row)));
  return aligned([heading, ...body], process.stdout.columns || LAST_COLUMN.piped);
}

/** Labels beside their values, leaving out those that have none. */
export function facts(values: Record<string, Cell | false | null | undefined>): Text {
  return aligned(
    Object.entries(values).flatMap(([label, value]) => (value ? [[styled('dim', label), value]] : [])),
  );
}
