/** A reply is parsed again each time that it grows. */
export const MARKDOWN_CHARS = 20_000;
const TABLE_CELLS = 2000;
const MARKS_PER_BLOCK = 600;
const DEEP_QUOTES_OR_LISTS = /^(?:[ \t]*(?:>|[*+-][ \t]|\d+[.)][ \t])){30}/m;

const count = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;

/** The parser is quadratic in a block's marks and recurses on their nesting, so some texts must stay plain. */
export function isSafeToParse(text: string): boolean {
  return (
    text.length <= MARKDOWN_CHARS &&
    count(text, /\|/g) <= TABLE_CELLS &&
    !DEEP_QUOTES_OR_LISTS.test(text) &&
    text.split('\n\n').every((block) => count(block, /[*_~[\]]/g) <= MARKS_PER_BLOCK)
  );
}
