import { SCOPE_NAMES } from '../values/scope';

/** CEL cannot read these after a dot, and an approval's `onTimeout` has its own meaning for the last two. */
const KEYWORDS =
  `true false null in as break const continue else for function if import let loop package namespace
  return var void while __proto__ prototype constructor approve reject`.split(/\s+/);

/** Why a step or a variable cannot take this name. Stricter than a file, so that every expression can spell it. */
export function nameFault(name: string, taken: readonly string[]): string | undefined {
  if (!/^[A-Za-z_]\w{0,63}$/.test(name))
    return 'Use up to 64 letters, digits or underscores, and start with a letter.';
  if (KEYWORDS.includes(name)) return `"${name}" is a reserved word.`;
  return taken.includes(name) ? `"${name}" is already in use.` : undefined;
}

export function variableNameFault(name: string, taken: readonly string[]): string | undefined {
  return nameFault(name, [...taken, ...SCOPE_NAMES]);
}

/** The Latin letters that are not another letter with an accent. */
const SPELLINGS: Record<string, string> = {
  ß: 'ss',
  æ: 'ae',
  œ: 'oe',
  ø: 'o',
  đ: 'd',
  ð: 'd',
  þ: 'th',
  ł: 'l',
  ħ: 'h',
  ı: 'i',
};

/** With each Latin letter spelt in A to Z. */
function withPlainLetters(text: string): string {
  return text
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(/\P{ASCII}/gu, (letter) => SPELLINGS[letter.toLowerCase()] ?? letter);
}

/** Only what a name may hold, with `joiner` in place of the rest. Empty if that leaves nothing. */
export function asciiName(text: string, joiner: '-' | '_', words: number = Infinity): string {
  return (withPlainLetters(text).match(/[A-Za-z0-9]+/g) ?? []).slice(0, words).join(joiner).slice(0, 56);
}

/** A name made of the first words of a title. Empty if it has no Latin letters or digits. */
export function slugOf(title: string, joiner: '-' | '_', words: number = 8): string {
  return asciiName(title.replace(/['’]/g, ''), joiner, words).toLowerCase();
}

/** Its first three words. Articles are left out, or "Look up the order" would be `look_up_the`. */
export function stepIdFrom(description: string): string {
  return slugOf(description.replace(/(?<=^|\s)(the|an?)\s/gi, ''), '_', 3);
}

/** A definition's name. Letters of another script cannot stand in one, so a short code tells such titles apart. */
export function nameFromTitle(title: string, kind: string): string {
  const slug = slugOf(title, '-');
  if (!/[^\P{L}a-zA-Z]/u.test(withPlainLetters(title))) return slug;
  const code = [...title.trim()].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 1_679_609, 0);
  return `${/[a-z]/.test(slug) ? slug : kind}-${code.toString(36).padStart(4, '0')}`;
}

/** The stem, or the stem with the first number that makes it free. */
export function freshName(stem: string, taken: readonly string[]): string {
  const word = stem.replace(/\W/g, '_').slice(0, 56);
  const base = /^[A-Za-z_]/.test(word) ? word : `step_${word}`;
  let name = base;
  for (let count = 2; nameFault(name, taken); count++) name = `${base}_${count}`;
  return name;
}
