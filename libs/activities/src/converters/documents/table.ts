import { cellsOfRow, ForgeError, LIMITS, recordLines, requireTextWithinLimit } from '@forge/domain';
import { headerOf } from './header';

/** Chinese and Japanese, in which a line may end anywhere. */
export const UNSPACED = /[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]/;

/** A merged cell is the same object in each place that it reaches. */
export interface Cell {
  text: string;
}
export type Grid = (Cell | undefined)[][];

export function requireCellsWithinLimit(cells: number): void {
  if (cells > LIMITS.tableCells)
    throw new ForgeError('TOO_LARGE', `A table has more than the limit of ${LIMITS.tableCells} cells.`);
}

/** A cell's paragraphs and lines, on one line on which two numbers cannot be taken for one. */
export function inOneLine(text: string): string {
  if (!/[^\S ]| {2}/.test(text)) return text.trim();
  return text.trim().replace(/\s+/g, (gap: string, at: number, whole: string) => {
    const [before, after] = [whole.charAt(at - 1), whole.charAt(at + gap.length)];
    const breaks = gap.split('\n').length - 1;
    if (breaks === 1 && UNSPACED.test(before) && UNSPACED.test(after)) return '';
    const apart = breaks > 1 ? !/[.,;:!?]/.test(before) : breaks > 0 && /\d\d/.test(before + after);
    return apart ? '; ' : ' ';
  });
}

export function pipeTable(labels: string[], rows: string[][]): string {
  let size = 0;
  const line = (cells: string[]): string => {
    requireTextWithinLimit((size += cells.reduce((sum, cell) => sum + cell.length + 3, 0)));
    return `|${cells.map((cell) => (cell ? ` ${cell.replaceAll('|', '\\|')} |` : ' |')).join('')}`;
  };
  const width = rows.reduce((most, row) => Math.max(most, row.length), labels.length);
  const header = Array.from({ length: width }, (_, at) => labels[at] ?? '');
  return [header, header.map(() => '---'), ...rows].map(line).join('\n');
}

/** A cell has no room for a heading or a table, so the rows of a table within it name their columns. */
function flattened(text: string): string {
  return text.replace(/^#{1,6} /gm, '').replace(/^\|.*\n\| --- .*(\n\|.*)*/gm, (table) => {
    const [labels = [], , ...rows] = table.split('\n').map(cellsOfRow);
    const records = rows.map((cells) => `(${recordLines(labels, cells).join('; ')})`);
    return (records.length > 0 ? records : labels).join('\n\n');
  });
}

/** Its rows as text, without the empty ones. One that a single cell spans has only that cell. */
function rowsOf(grid: Grid): string[][] {
  const width = grid.reduce((most, row) => Math.max(most, row.length), 0);
  requireCellsWithinLimit(width * grid.length);
  const lines = new Map<Cell | undefined, string>([[undefined, '']]);
  for (const row of grid)
    for (const cell of row) if (cell && !lines.has(cell)) lines.set(cell, inOneLine(flattened(cell.text)));
  const columns = Array.from({ length: width }, (_, at) => at).filter((at) =>
    grid.some((row) => lines.get(row[at]) && row[at] !== row[at - 1]),
  );
  return grid
    .map((row) => columns.map((at) => row[at]))
    .map((row) => (row.every((cell) => cell === row[0]) ? row.slice(0, 1) : row))
    .map((row) => row.map((cell) => lines.get(cell) ?? ''))
    .filter((row) => row.some(Boolean));
}

/** A table as Markdown, with one row of header. `headerRows` is how many the file marks as that. */
export function markdownTable(grid: Grid, headerRows: number = 0): string {
  const rows = rowsOf(grid);
  const titles = rows.findIndex((row) => row.length > 1);
  // With one column it is only a frame around text.
  if (titles < 0) return [...new Set(grid.flat())].flatMap((cell) => cell?.text.trim() || []).join('\n\n');
  const { labels, depth } = headerOf(rows.slice(titles), headerRows - titles);
  return [...rows.slice(0, titles).flat(), pipeTable(labels, rows.slice(titles + depth))].join('\n\n');
}
