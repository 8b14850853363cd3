/** Widths in ems, a little over Helvetica's, so that a wider stand-in for it still fits. */
const WIDTHS: [RegExp, number][] = [
  [/[\p{Mn}\p{Cf}]/u, 0],
  [/[ijlI.,:;'|! ]/, 0.3],
  [/[frt()[\]/-]/, 0.38],
  [/[mwMW%@…]/, 0.95],
  [/\p{Lu}/u, 0.73],
  [/[\u1100-\u11ff\u2e80-\u{10ffff}]|\p{Emoji_Presentation}/u, 1.1],
];
const OTHER = 0.58;
const BOLD = 1.08;

interface TextItem {
  fontSize?: number;
  fontWeight?: string | number;
  /** The width at which Vega cuts the text. */
  limit?: number;
}

/** Without a canvas Vega takes every character for 0.8 em, which cuts labels short and leaves wide margins. */
export function textWidth(
  { fontSize = 11, fontWeight, limit }: TextItem,
  text: string | number | null,
): number {
  let ems = 0;
  for (const character of String(text ?? '').trim())
    ems += WIDTHS.find(([pattern]) => pattern.test(character))?.[1] ?? OTHER;
  const width = ems * fontSize * (fontWeight === 'bold' || Number(fontWeight) >= 600 ? BOLD : 1);
  return limit && limit > 0 ? Math.min(width, limit) : width;
}
