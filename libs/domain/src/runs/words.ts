import { withoutAccents } from '../knowledge/searchable';

/** Scripts with no spaces between words, or with endings joined to them. They are found by pairs of characters. */
const BY_CHARACTER = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}ー\p{Extended_Pictographic}`;
const PIECE = new RegExp(String.raw`[${BY_CHARACTER}]|(?:(?![${BY_CHARACTER}])[\p{L}\p{M}\p{N}])+`, 'gu');
const CHARACTER = new RegExp(`^[${BY_CHARACTER}]`, 'u');
/** What holds an order number, an address or a date together. */
const JOINT = /^[-‐–_.,:/@+'’]?$/;
const LETTERS_AND_DIGITS = /^(?:([\p{L}\p{M}]+)(\d+)|(\d+)([\p{L}\p{M}]+))$/u;
const INVISIBLE = /[\p{Cf}\ufe0f]/gu;
const WORD_CHARS = 64;

/** The words of a text, in groups of those that are written as one: `ORD-1001` and `ORD1001` are `[ord, 1001]`. */
function groupsOf(written: string): string[][] {
  const text = withoutAccents(written.replace(INVISIBLE, '').normalize('NFKC').toLowerCase()).replaceAll(
    'ς',
    'σ',
  );
  const groups: string[][] = [];
  let end = 0;
  let wasCharacter = false;
  for (const { 0: piece, index } of text.matchAll(PIECE)) {
    const isCharacter = CHARACTER.test(piece);
    const gap = text.slice(end, index);
    const isJoined = isCharacter ? wasCharacter && gap === '' : !wasCharacter && JOINT.test(gap);
    if (!isJoined || groups.length === 0) groups.push([]);
    const words = LETTERS_AND_DIGITS.exec(piece)?.slice(1).filter(Boolean) ?? [piece];
    groups.at(-1)?.push(...words.map((word) => word.slice(0, WORD_CHARS).toWellFormed()));
    [end, wasCharacter] = [index + piece.length, isCharacter];
  }
  return groups;
}

function pairsOf(group: string[]): string[] {
  return group.slice(1).map((word, at) => `${group[at]}-${word}`);
}

/** What a text is found by: each word, and each two that are written as one. */
export function termsOfText(text: string): string[] {
  return [...new Set(groupsOf(text).flatMap((group) => [...group, ...pairsOf(group)]))];
}

/** What a text must have to match. `ORD-1001` does not match one that has `ORD-7` and `1001` apart. */
export function termsOfSearch(search: string): string[] {
  return [...new Set(groupsOf(search).flatMap((group) => (group.length > 1 ? pairsOf(group) : group)))];
}

function unescaped(json: string): string {
  return json.replace(/\\(?:u([\da-f]{4})|(.))/gi, (_, code: string | undefined, character: string) => {
    if (code) return String.fromCharCode(parseInt(code, 16));
    return 'bfnrt'.includes(character) ? ' ' : character;
  });
}

/** The text in JSON that may have been cut short. A string that holds JSON itself is read through as well. */
export function textOfJson(json: string): string {
  const text = unescaped(json);
  return /^"\s*(\{|\[\s*[{"])/.test(text) ? unescaped(text) : text;
}
