import { fraction, root } from '../math';
import { type Box, firstWhere, type Glyph, type Layer, middleOf } from './page';
import { pieceOf, textOf } from './pieces';

// What marks that lie on top of each other mean: bold by printing twice, a line through a word, a fraction's or a root's bar.

/** Text is made bold, or given a shadow, by drawing it again a little to the side. */
export function withoutOverprint(glyphs: Glyph[]): Glyph[] {
  const CELL = 8;
  const seen = new Map<number, Glyph[]>();
  const keyOf = (x: number, y: number): number => Math.floor(x / CELL) * 2 ** 14 + Math.floor(y / CELL);
  return glyphs.filter((glyph) => {
    const { text, x, end, y, size } = glyph;
    const reach = Math.min(0.12 * size, 0.45 * (end - x), CELL / 2);
    const isTwin = (other: Glyph): boolean =>
      other.text === text && Math.abs(other.x - x) <= reach && Math.abs(other.y - y) <= 0.12 * size;
    for (const across of [x - CELL / 2, x + CELL / 2])
      for (const up of [y - CELL / 2, y + CELL / 2])
        if (seen.get(keyOf(across, up))?.some(isTwin)) return false;
    const near = seen.get(keyOf(x, y));
    if (near) near.push(glyph);
    else seen.set(keyOf(x, y), [glyph]);
    return true;
  });
}

/** The glyphs whose baseline is between two heights, from a list in order of height. */
function between(byHeight: Glyph[], low: number, high: number): Glyph[] {
  return byHeight.slice(
    firstWhere(byHeight, ({ y }) => y >= low),
    firstWhere(byHeight, ({ y }) => y > high),
  );
}

const isAlong = (glyph: Glyph, { left, right }: Box): boolean =>
  middleOf(glyph) > left && middleOf(glyph) < right;

/** True if it is such a line. One that goes on far beyond the text belongs to a chart or a table. */
function strike(rule: Box, near: Glyph[]): boolean {
  const crossed = near.filter((glyph) => {
    const height = (rule.top - glyph.y) / glyph.size;
    return isAlong(glyph, rule) && height > 0.15 && height < 0.55;
  });
  if (crossed.reduce((sum, { x, end }) => sum + end - x, 0) < 0.6 * (rule.right - rule.left)) return false;
  for (const glyph of crossed) glyph.struck = true;
  return true;
}

/** A bar as long as the text above or below it, with more of the line beside it. Returns the glyphs that it takes in. */
function joinFraction(bar: Box, near: Glyph[]): Glyph[] {
  const offset = ({ y, size }: Glyph): number => (y - bar.top) / size;
  const along = near.filter((glyph) => isAlong(glyph, bar));
  const above = along.filter((glyph) => offset(glyph) > 0 && offset(glyph) < 0.9);
  const below = along.filter((glyph) => offset(glyph) < -0.4 && offset(glyph) > -1.3);
  const beside = near.find(
    (glyph) =>
      Math.abs(offset(glyph) + 0.28) < 0.14 &&
      !isAlong(glyph, bar) &&
      Math.max(glyph.x - bar.right, bar.left - glyph.end) < glyph.size,
  );
  const [first] = above;
  if (!first || below.length === 0 || !beside) return [];
  const [top, bottom] = [above, below].map((glyphs) => pieceOf(glyphs.toSorted((a, b) => a.x - b.x)));
  if (!top || !bottom) return [];
  const slack = bar.right - bar.left - Math.max(top.end - top.x, bottom.end - bottom.x);
  const isCentred = [top, bottom].every((part) => Math.abs(middleOf(part) - (bar.left + bar.right) / 2) < 2);
  if (!isCentred || Math.abs(slack) > beside.size / 2) return [];
  const text = fraction(textOf(top), textOf(bottom));
  Object.assign(first, { text, x: bar.left, end: bar.right, y: beside.y, size: beside.size });
  return [...above.slice(1), ...below];
}

/** A bar that goes on from a root's sign, over what the root is taken of. Returns the glyphs that it takes in. */
function joinRoot(bar: Box, near: Glyph[]): Glyph[] {
  const sign = near.find(({ text, end, size }) => text === '√' && Math.abs(end - bar.left) < 0.3 * size);
  const under = near.filter(
    (glyph) =>
      isAlong(glyph, bar) && glyph !== sign && glyph.y < bar.top && bar.top - glyph.y < 1.3 * glyph.size,
  );
  if (!sign || under.length === 0) return [];
  const radicand = pieceOf(under.toSorted((a, b) => a.x - b.x));
  Object.assign(sign, {
    text: root(textOf(radicand), ''),
    end: bar.right,
    y: radicand.y,
    size: radicand.size,
  });
  return under;
}

/** Marks what is struck, by a line or by an annotation's `boxes`, and makes one glyph of each fraction and root. */
export function readRules({ glyphs, rules }: Layer, boxes: Box[]): Layer {
  const REACH = 24;
  const byHeight = glyphs.toSorted((a, b) => a.y - b.y);
  for (const box of boxes)
    for (const glyph of between(byHeight, box.bottom - 1, (box.bottom + box.top) / 2))
      glyph.struck ||= isAlong(glyph, box);
  const joined = new Set<Glyph>();
  const others = rules.filter((rule) => {
    if (rule.top - rule.bottom > 0.01) return true;
    const near = between(byHeight, rule.top - REACH, rule.top + REACH).filter(
      (glyph) => glyph.end > rule.left - REACH && glyph.x < rule.right + REACH && !joined.has(glyph),
    );
    if (strike(rule, near)) return false;
    const radicand = joinRoot(rule, near);
    const taken = radicand.length > 0 ? radicand : joinFraction(rule, near);
    for (const glyph of taken) joined.add(glyph);
    return taken.length === 0;
  });
  return { glyphs: glyphs.filter((glyph) => !joined.has(glyph)), rules: others };
}
