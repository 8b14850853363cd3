import { LIMITS } from '../limits';

/** Where to cut what is too long, best first: between paragraphs, lines, sentences and words. */
const BREAKS = [/\n\s*?\n/g, /\n/g, /[.!?]\s|[。！？]/g, /\s/g];
const STRUCK = '~~';
/** A line of up to this length is never cut. */
const LINE_CHARS = (LIMITS.passageChars * 2) / 3 - 10;
const LABEL_CHARS = 200;
const KEY_CHARS = 120;

function cutPoint(text: string, from: number, room: number): number {
  const end = from + room;
  if (end >= text.length) return text.length;
  // Not in the first third, so that a short line before a long one does not stand alone.
  const start = from + Math.floor(room / 3);
  const window = text.slice(start, end);
  for (const pattern of BREAKS) {
    const last = [...window.matchAll(pattern)].at(-1);
    if (last) return start + last.index + last[0].length;
  }
  return (text.codePointAt(end - 1) ?? 0) > 0xffff ? end - 1 : end;
}

/** Pieces of at most `room` characters. Struck text is marked on both sides of a cut. */
function* cut(text: string, room: number): Generator<string> {
  const hasStruck = text.includes(STRUCK);
  let reopened = '';
  for (let from = 0; from < text.length;) {
    const to = cutPoint(text, from, hasStruck ? room - 2 * STRUCK.length : room);
    const piece = reopened + text.slice(from, to);
    const marks = piece.slice(piece.lastIndexOf('\n') + 1).split(STRUCK).length - 1;
    reopened = marks % 2 === 1 && to < text.length ? STRUCK : '';
    if (piece.trim()) yield piece.trim() + reopened;
    from = to;
  }
}

/** A row in which each cell has its column's name. A long one takes several lines, each led by its first cell. */
export function recordLines(labels: string[], cells: string[]): string[] {
  const fields = cells.flatMap((cell, at) => {
    const label = labels[at] ? `${labels[at].slice(0, LABEL_CHARS).toWellFormed()}: ` : '';
    const room = LINE_CHARS - KEY_CHARS - label.length - 2;
    const values = cell.length > room ? [...cut(cell, room)] : [cell];
    return cell ? values.map((value) => label + value) : [];
  });
  const [first = '', ...rest] = fields;
  const [key = ''] = first.length > KEY_CHARS ? cut(first, KEY_CHARS) : [first];
  const lines: string[] = [];
  let line = first;
  for (const field of rest) {
    if (line.length + field.length + 2 > LINE_CHARS) {
      lines.push(line);
      line = key;
    }
    line += `; ${field}`;
  }
  return [...lines, line];
}

/** Of a Markdown table. */
export function cellsOfRow(row: string): string[] {
  return row
    .trim()
    .replace(/^\||(?<!\\)\|$/g, '')
    .split(/(?<!\\)\|/)
    .map((cell) => cell.trim().replaceAll('\\|', '|'));
}

/** What is added to a passage: `text` after `joint` if there is room, and otherwise `alone`, in a new one. */
interface Part {
  text: string;
  joint: string;
  alone?: string;
}

/** Each row brings the header into a new passage, and the last row that spanned the table, such as a region's name. */
function* tableParts([names = '', rule = '', ...rows]: string[]): Generator<Part> {
  const header = `${names}\n${rule}\n`;
  const labels = cellsOfRow(names);
  const longest = rows.reduce((most, row) => Math.max(most, row.length), 0);
  const fits =
    header.length <= LIMITS.passageChars / 2 && header.length + KEY_CHARS + longest < LIMITS.passageChars;
  let band = '';
  for (const [at, row] of rows.entries()) {
    const cells = cellsOfRow(row);
    const isBand = cells.length === 1 && labels.length > 1;
    if (isBand) band = '';
    const joint = at === 0 ? '\n\n' : '\n';
    if (fits) yield { text: at === 0 ? header + row : row, joint, alone: header + band + row };
    else
      for (const text of recordLines(isBand ? [] : labels, cells)) yield { text, joint, alone: band + text };
    if (isBand && row.length < KEY_CHARS) band = `${row}\n`;
  }
}

function* proseParts(lines: string[]): Generator<Part> {
  let joint = '\n\n';
  for (const text of cut(lines.join('\n').trim(), LIMITS.passageChars)) {
    yield { text, joint };
    joint = '';
  }
}

function* partsOf(lines: string[]): Generator<Part> {
  const isRow = (at: number): boolean => lines[at]?.includes('|') ?? false;
  const isRule = (at: number): boolean => isRow(at) && /^[\s|:]*-[\s|:-]*$/.test(lines[at] ?? '');
  let from = 0;
  for (let at = 0; at < lines.length; at++) {
    if (!isRow(at) || !isRule(at + 1) || !isRow(at + 2)) continue;
    yield* proseParts(lines.slice(from, at));
    for (from = at; isRow(from);) from++;
    yield* tableParts(lines.slice(at, from));
    at = from - 1;
  }
  yield* proseParts(lines.slice(from));
}

/** Lines of Markdown, in pieces that each fit a passage. */
export function* piecesOf(lines: string[]): Generator<string> {
  let piece = '';
  for (const { text, joint, alone = text } of partsOf(lines)) {
    if (piece && joint && piece.length + joint.length + text.length <= LIMITS.passageChars) {
      piece += joint + text;
      continue;
    }
    if (piece) yield piece;
    piece = alone;
  }
  if (piece) yield piece;
}
