import { headerOf, isFigure } from '../header';
import type { Cell, Grid } from '../table';
import { type Block, type Line, overlap, type Table } from './page';

// What the end of a line or of a page has cut in two.

/** The lines of a running header or footer, which stand between the two parts. */
const MARGIN_LINES = 3;
const BROKEN_END = /(\p{L}{1,60})[-‐\u00ad]$/u;
/** These keep their hyphen in the middle of a line too. */
const PREFIXES = /^(self|non|well|third|long|short|full|part|half|cross|high|low|e)$/i;
/** As in "pre- and post-sales". */
const CONJUNCTIONS = /^(and|or|to|und|oder|bis|en|of|et|ou)$/;

const textsOf = (block: Block): Cell[] =>
  block.kind === 'line' ? [block] : [...new Set(block.grid.flat())].filter((cell) => cell !== undefined);

/** Joins the words that a hyphen breaks. Returns the two parts of each, in case it was a compound after all. */
export function mendWords(pages: Block[][]): Map<string, string> {
  const texts = pages.flat().flatMap(textsOf);
  // A browser prints a soft hyphen as well as the hyphen that shows it.
  for (const cell of texts) cell.text = cell.text.replace(/\u00ad(?=.)|(?<=[-‐])\u00ad/g, '');
  const words = new Set<string>();
  for (const { text } of texts) for (const word of text.toLowerCase().split(/[^\p{L}-]+/u)) words.add(word);
  const parts = new Map<string, string>();

  function mend(start: string, end: string): string {
    const knows = (word: string): boolean => words.has(word.toLowerCase());
    if (knows(start + end)) return start + end;
    if (CONJUNCTIONS.test(end)) return `${start}- ${end}`;
    if (knows(`${start}-${end}`) || PREFIXES.test(start)) return `${start}-${end}`;
    parts.set(start + end, `${start} ${end}`);
    return start + end;
  }

  for (const cell of texts)
    cell.text = cell.text.replace(/(\p{L}{1,60})[-‐\u00ad]\n(\p{Ll}+)/gu, (_, start: string, end: string) =>
      mend(start, end),
    );
  const lines = pages.map((blocks) => blocks.filter((block) => block.kind === 'line'));
  const goesOn = (line: Line | undefined): boolean => /^\p{Ll}/u.test(line?.text ?? '');
  for (const [page, ofPage] of lines.entries())
    for (const [at, line] of ofPage.entries()) {
      const broken = /[-‐\u00ad]$/.test(line.text) && BROKEN_END.exec(line.text);
      if (!broken) continue;
      const overleaf =
        at >= ofPage.length - MARGIN_LINES ? (lines[page + 1] ?? []).slice(0, MARGIN_LINES) : [];
      const next = [ofPage[at + 1], ...overleaf].find(goesOn);
      const [token, end = '', rest = ''] = /^(\p{L}+)(\S*) ?/u.exec(next?.text ?? '') ?? [];
      if (!next || !token) continue;
      line.text = line.text.slice(0, broken.index) + mend(broken[1] ?? '', end) + rest;
      next.text = next.text.slice(token.length);
    }
  return parts;
}

const wordsOf = (row: Grid[number] = []): string[] => Array.from(row, (cell) => cell?.text ?? '');

/** Puts the earlier table's header over the later one, if that has none and its columns lie under the earlier's. */
function continueTable(earlier: Table, later: Table): void {
  const places = later.columns.map((column) => {
    const overlaps = earlier.columns.map((other) => overlap(column, other));
    const most = Math.max(...overlaps);
    return most > 0 ? overlaps.indexOf(most) : -1;
  });
  if (places.includes(-1) || new Set(places).size < places.length) return;
  const start = earlier.grid.findIndex((row) => new Set(row).size > 1);
  const rows = earlier.grid.slice(start, start + 6).map(wordsOf);
  const [header = [], first = []] = [rows[0], wordsOf(later.grid[0])];
  if (header.some((text) => isFigure(text)) || first.some((text) => text && header.includes(text))) return;
  // Words over figures are a header of its own.
  const hasFigure = (row: Grid[number]): boolean => row.some((cell) => isFigure(cell?.text));
  if (!hasFigure(later.grid[0] ?? []) && later.grid.some(hasFigure)) return;
  // So are words alone, in fewer columns, after a table of figures.
  if (places.length < earlier.columns.length && earlier.grid.some(hasFigure) && !later.grid.some(hasFigure))
    return;
  const body = later.grid.map((row) => earlier.columns.map((_, at) => row[places.indexOf(at)]));
  later.grid = [...earlier.grid.slice(start, start + headerOf(rows).depth), ...body];
  later.columns = earlier.columns;
}

export function continueTables(pages: Block[][]): void {
  for (const [at, blocks] of pages.entries()) {
    const earlier = pages[at - 1]?.slice(-MARGIN_LINES - 1).findLast((block) => block.kind === 'table');
    const later = blocks.slice(0, MARGIN_LINES).find((block) => block.kind === 'table');
    if (earlier && later) continueTable(earlier, later);
  }
}
