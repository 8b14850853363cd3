export type NumeralStyle = '1' | 'a' | 'A' | 'i' | 'I';

const ROMAN = Object.entries({
  ...{ m: 1000, cm: 900, d: 500, cd: 400, c: 100, xc: 90 },
  ...{ l: 50, xl: 40, x: 10, ix: 9, v: 5, iv: 4, i: 1 },
});
const LARGEST_SPELLED = 3999;

function roman(number: number): string {
  const [letters, value] = ROMAN.find(([, each]) => each <= number) ?? [];
  return value ? letters + roman(number - value) : '';
}

/** An item's number in a list. After z come aa and bb, as in Office. */
export function numeral(number: number, style: NumeralStyle): string {
  if (style === '1' || !(number >= 1 && number <= LARGEST_SPELLED)) return String(number);
  const letter = String.fromCharCode(97 + ((number - 1) % 26));
  const text = /i/i.test(style) ? roman(number) : letter.repeat(Math.ceil(number / 26));
  return /[AI]/.test(style) ? text.toUpperCase() : text;
}
