import { type Span, textOfSpans } from '@forge/domain';
import bidiFactory from 'bidi-js';
import { inPlainLetters } from '../math';
import { UNSPACED } from '../table';
import { RIGHT_TO_LEFT } from './glyphs';
import { type Glyph, median, middleOf, overlap, type Piece } from './page';

/** In heights of a letter. Text further apart than this is in different cells or columns. */
const CELL_GAP = 0.95;
/** TeX draws an accent over its letter. */
const ACCENTS: Record<string, string> = {
  ...{ '´': '\u0301', '`': '\u0300', '¨': '\u0308', ˆ: '\u0302', '˜': '\u0303' },
  ...{ ˇ: '\u030c', '¸': '\u0327', '˚': '\u030a', '˘': '\u0306', '¯': '\u0304' },
};
const MIRRORED: Record<string, string> = { '(': ')', ')': '(', '[': ']', ']': '[' };

const bidi = bidiFactory();

const isBackwards = ({ text }: Glyph): boolean => RIGHT_TO_LEFT.test(text);

export function isMostlyRightToLeft(text: string): boolean {
  if (!RIGHT_TO_LEFT.test(text)) return false;
  const letters = text.match(/\p{L}/gu) ?? [];
  return 2.5 * letters.filter((letter) => RIGHT_TO_LEFT.test(letter)).length > letters.length;
}

/** Its baseline and size are those of its largest letters, a drop capital aside. */
export function pieceOf(glyphs: Glyph[]): Piece {
  const usual = median(glyphs.map(({ size }) => size));
  const size = glyphs.reduce(
    (most, glyph) => (glyph.size < 1.9 * usual ? Math.max(most, glyph.size) : most),
    usual,
  );
  const heights = glyphs.filter((glyph) => Math.abs(glyph.size - size) < 0.1 * size).map(({ y }) => -y);
  return {
    glyphs,
    x: glyphs.reduce((least, { x }) => Math.min(least, x), Infinity),
    end: glyphs.reduce((most, { end }) => Math.max(most, end), -Infinity),
    y: -median(heights),
    size,
  };
}

/** Splits a list wherever an item does not go with those before it. */
export function runsOf<T>(items: T[], goesOn: (last: T, next: T, run: T[]) => boolean): T[][] {
  const runs: T[][] = [];
  for (const item of items) {
    const run = runs.at(-1);
    if (run && goesOn(run.at(-1) as T, item, run)) run.push(item);
    else runs.push([item]);
  }
  return runs;
}

/** Glyphs that are drawn one after the other and lie side by side. */
export function piecesOf(glyphs: Glyph[]): Piece[] {
  return runsOf(glyphs, (last, next) => {
    const size = Math.max(last.size, next.size);
    const back = isBackwards(last) || isBackwards(next) ? CELL_GAP : 0.3;
    return (
      Math.abs(last.y - next.y) < 0.6 * Math.min(size, 1.7 * Math.min(last.size, next.size)) &&
      next.x - last.end < CELL_GAP * size &&
      last.x - next.end < back * size
    );
  }).map(pieceOf);
}

function joined(row: Piece[]): Piece[] {
  // PDFium's order for such text is neither the page's nor a reader's.
  const parts = row.some(({ glyphs }) => glyphs.some(isBackwards))
    ? row.flatMap(({ glyphs }) => glyphs.map((glyph) => ({ ...glyph, glyphs: [glyph] })))
    : row;
  let reach = -Infinity;
  const runs = runsOf(
    parts.toSorted((a, b) => a.x - b.x),
    (last, next) => next.x - (reach = Math.max(reach, last.end)) < CELL_GAP * Math.max(last.size, next.size),
  );
  return runs.map((run) => pieceOf(run.flatMap(({ glyphs }) => glyphs)));
}

/** The pieces on each baseline, from the top and from the left. */
export function rowsOf(pieces: Piece[]): Piece[][] {
  const rows = runsOf(
    pieces.toSorted((a, b) => b.y - a.y),
    (_last, next, [first = next]) =>
      first.y - next.y <
      0.5 * Math.min(Math.max(first.size, next.size), 1.7 * Math.min(first.size, next.size)),
  );
  return rows.map(joined);
}

function withAccents(glyphs: Glyph[]): Glyph[] {
  const markOf = ({ text }: Glyph): string | undefined => ACCENTS[text] ?? /^\p{M}+$/u.exec(text)?.[0];
  if (!glyphs.some(markOf)) return glyphs;
  const copies = glyphs.map((glyph) => ({ ...glyph }));
  return copies.filter((glyph, at) => {
    const mark = markOf(glyph);
    if (!mark) return true;
    const letter = [copies[at - 1], copies[at + 1]].find(
      (other) =>
        other && /\p{L}/u.test(other.text) && middleOf(glyph) > other.x && middleOf(glyph) < other.end,
    );
    if (!letter) return true;
    letter.text = (letter.text.replace('ı', 'i') + mark).normalize();
    if (letter === copies[at + 1]) letter.spaced = glyph.spaced;
    return false;
  });
}

function isSpaceBetween(left: Glyph, right: Glyph, byPlace: boolean): boolean {
  const gap = (right.x - left.end) / Math.max(left.size, right.size);
  if (byPlace) return gap > 0.15;
  if (UNSPACED.test(left.text) && UNSPACED.test(right.text)) return gap > 0.4;
  // One text that runs over another, as from a cell that is too narrow.
  const collides = right.x < left.x - left.size && overlap(left, right) < 0;
  return right.spaced === true || gap > 0.3 || collides;
}

function scriptOf(glyph: Glyph, { y, size }: Piece): Span['script'] {
  const rise = (glyph.y - y) / size;
  if (glyph.size < 0.86 * size) return rise > 0.15 ? 'super' : rise < -0.07 ? 'sub' : undefined;
  return rise > 0.25 && glyph.size < 1.1 * size && /\d/.test(glyph.text) ? 'super' : undefined;
}

/** From the order on the page to the order of reading, which Unicode's algorithm for the opposite also gives. */
function inReadingOrder(spans: Span[]): Span[] {
  const letters = spans.map(({ text }) => text.trim().charAt(0) || ' ').join('');
  const direction = isMostlyRightToLeft(letters) ? 'rtl' : 'ltr';
  const order = bidi.getReorderedIndices(letters, bidi.getEmbeddingLevels(letters, direction));
  const ordered = order.flatMap((at) => spans[at] ?? []);
  // Files differ in whether a mirrored bracket is stored as it looks or as it reads.
  const brackets = ordered.filter(({ text }) => Object.hasOwn(MIRRORED, text));
  for (let at = 0; at + 1 < brackets.length; at += 2) {
    const pair = brackets.slice(at, at + 2);
    if (/^(\)\(|\]\[)$/.test(pair.map(({ text }) => text).join('')))
      for (const bracket of pair) bracket.text = MIRRORED[bracket.text] ?? '';
  }
  return ordered;
}

export function textOf(piece: Piece): string {
  const glyphs = withAccents(piece.glyphs);
  const byPlace = glyphs.some(isBackwards);
  const spans: Span[] = [];
  for (const [at, glyph] of glyphs.entries()) {
    const left = glyphs[at - 1];
    const script = scriptOf(glyph, piece);
    // PDFium takes the step to a superscript for a space.
    const isAttached = left && script && glyph.x - left.end < 0.15 * piece.size;
    if (left && !isAttached && isSpaceBetween(left, glyph, byPlace))
      spans.push({ text: ' ', struck: left.struck && glyph.struck });
    spans.push({ text: glyph.text, struck: glyph.struck, script });
  }
  return inPlainLetters(textOfSpans(byPlace ? inReadingOrder(spans) : spans))
    .replace(/ {2,}/g, ' ')
    .trim();
}

export function linesOf(glyphs: Glyph[]): string[] {
  return rowsOf(piecesOf(glyphs)).map((row) => rowText(row.map(textOf)));
}

/** Pieces of one row that form no table. */
export function rowText(texts: string[]): string {
  const ordered = isMostlyRightToLeft(texts.join('')) ? texts.toReversed() : texts;
  return ordered.reduce((line, text) => line + (/\d$/.test(line) && /^\d/.test(text) ? '; ' : ' ') + text);
}
