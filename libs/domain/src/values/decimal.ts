type DecimalMark = ',' | '.';

const SPELLINGS: Record<DecimalMark, RegExp> = {
  ',': /^[+-]?(\d+|[1-9]\d{0,2}([.'’\s]\d{3})+)(,\d+)?$/,
  '.': /^[+-]?(\d+|[1-9]\d{0,2}([,'’\s]\d{3})+)(\.\d+)?$/,
};

/** The number that a text spells with this decimal mark, written with a point and without groups. */
export function withPoint(text: string, mark: DecimalMark): string | undefined {
  const typed = text.trim().replace('−', '-');
  if (!SPELLINGS[mark].test(typed)) return undefined;
  const [whole = '', decimals] = typed.split(mark);
  return whole.replace(/[^\d-]/g, '') + (decimals ? `.${decimals}` : '');
}

/** The mark that a number must have been written with. 1,5 and 1.234,5 show it, and 1,234 does not. */
export function decimalMarkOf(text: string): DecimalMark | undefined {
  const [comma, point] = [withPoint(text, ','), withPoint(text, '.')];
  if (comma !== undefined && point === undefined) return ',';
  return point !== undefined && comma === undefined ? '.' : undefined;
}
