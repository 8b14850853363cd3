import { isFigure } from '../header';
import type { Entry, Row } from './aligned-tables';
import { overlap } from './page';

/** How far above its text a merged cell may start. */
const MAX_ROWS = 8;

/**
 * A cell that is merged downwards is drawn with its first row, but its text stands lower, often between two rows. This
 * moves it to that row, and notes how far down it reaches.
 */
export function liftTallCells(rows: Row[]): Row[] {
  for (const [at, row] of rows.entries()) {
    const above = rows.slice(Math.max(at - MAX_ROWS, 0), at);
    // From the right, as each is found by the one after it.
    for (const entry of row.entries.toReversed()) {
      const follows = (other: Entry): boolean => other.first === entry.last + 1 && other.x > entry.end;
      const from = above.findIndex(({ entries }) => entries.length > 1 && entries.some(follows));
      const first = above[from];
      if (!first || isFigure(entry.text)) continue;
      if (above.slice(from).some(({ entries }) => entries.some((other) => overlap(other, entry) > 0)))
        continue;
      row.entries.splice(row.entries.indexOf(entry), 1);
      first.entries.splice(first.entries.findIndex(follows), 0, { ...entry, reach: 2 * row.y - first.y });
    }
  }
  return rows.filter(({ entries }) => entries.length > 0);
}
