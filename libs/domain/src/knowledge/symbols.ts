export const tickBox = (ticked: boolean): string => (ticked ? '☒' : '☐');

function table(codes: string, signs: string): Map<string, string> {
  const shown = [...signs];
  return new Map([...codes].map((code, at) => [code, shown[at] ?? code]));
}

/** Fonts that draw a sign where others have a letter, so that "mg" in the file is μg on the page. */
const FONTS: [RegExp, Map<string, string>][] = [
  [
    /^symbol(mt)?$/i,
    table('abcdefghiklmnpqrstuwxyzDFGLPQSWY£³¹»´¸¥·®¬Öå', 'αβχδεφγηικλμνπθρστυωξψζΔΦΓΛΠΘΣΩΨ≤≥≠≈×÷∞•→←√∑'),
  ],
  [/^wingdings ?2$/i, table('OPQRST£*', '✗✓☒☑☒☒☐☐')],
  [/^wingdings(-regular)?$/i, table('opqr¨xýþûüJLàèlnØ§', '☐☐☐☐☐☒☒☑✗✓☺☹→→••••')],
  [/^zapfdingbats$/i, table('345678', '✓✓✗✗✗✗')],
];

/** Text as its font shows it. Office also keeps such signs at their code plus 0xF000. */
export function shownIn(font: string | undefined, text: string): string {
  const signs = font && FONTS.find(([name]) => name.test(font))?.[1];
  if (!signs) return text;
  return text.replace(/./g, (stored) => {
    const code = stored.charCodeAt(0);
    const letter = code >> 8 === 0xf0 ? String.fromCharCode(code & 0xff) : stored;
    return signs.get(letter) ?? letter;
  });
}
