// `JSON.rawJSON` makes every `JSON.stringify`, a library's too, write a numeral as it is. Node 20 and older browsers
// lack it, so it is filled in for them. Node 20's own, behind a V8 flag, garbles any output that is not all Latin-1.

const native = (JSON as { rawJSON?: (text: string) => unknown }).rawJSON;

/** Starts a string that stands for a number. No sender can know it. */
export const MASK: string = `number-${crypto.getRandomValues(new Uint32Array(4)).join('')}:`;

const MASKED = new RegExp(`"${MASK}([^"]+)"`, 'g');

/** The call of `JSON.stringify` that is under way. */
let writing: { hasMasks: boolean } | undefined;

const stringify = JSON.stringify as (...args: unknown[]) => string;

/** As `JSON.stringify`, with every digit of an exact number. */
export function stringifyExactly(...args: unknown[]): string {
  const outer = writing;
  const call = (writing = { hasMasks: false });
  try {
    const text = stringify(...args);
    return call.hasMasks ? text.replace(MASKED, '$1') : text;
  } finally {
    writing = outer;
  }
}

/** Set by the build of the package's client, which runs in other people's programs and so leaves their globals alone. */
declare const FORGE_IS_GUEST: true | undefined;

if (!native && typeof FORGE_IS_GUEST === 'undefined') JSON.stringify = stringifyExactly;

/** What a `toJSON` returns to be written as this numeral. */
export function rawNumeral(numeral: string): unknown {
  if (native) return native(numeral);
  if (!writing) return numeral;
  writing.hasMasks = true;
  return MASK + numeral;
}
