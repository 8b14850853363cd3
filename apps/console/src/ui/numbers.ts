/** A number, or text that is none: empty, half typed or unclear. */
export type Entry = number | string;

const PLAIN = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const GROUPED = /^([+-]?[1-9]\d{0,2}([.,\s'’])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d*))?$/;
/** A thousand to some, and one to others. */
const UNCLEAR = /^[+-]?[1-9]\d{0,2},\d{3}$/;

/** Takes a decimal point or comma, and thousands in groups. Where a number is `whole`, 1,000 and 1.000 are a thousand. */
export function readNumber(typed: string, whole: boolean = false): Entry {
  const text = typed.trim();
  if (text === '') return '';
  if (!whole && UNCLEAR.test(text)) return typed;
  const [, groups, , decimals = ''] = (!whole && PLAIN.test(text) ? undefined : GROUPED.exec(text)) ?? [];
  const plain = groups ? `${groups.replace(/[^\d-]/g, '')}.${decimals}` : text.replace(',', '.');
  return PLAIN.test(plain) && Number.isFinite(Number(plain)) ? Number(plain) : typed;
}

/** Why an entry that is not empty is no number. Also a form's `validate` for it. */
export function numberFault(entry: Entry | undefined): string | undefined {
  if (typeof entry !== 'string' || entry === '') return undefined;
  const text = entry.trim();
  return UNCLEAR.test(text)
    ? `Write ${text.replace(',', '')} or ${text.replace(',', '.')}: this comma could mean either.`
    : 'Enter a number, such as 0.5.';
}
