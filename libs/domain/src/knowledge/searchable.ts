const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}ー]+/gu;
/** Soft hyphens, marks of direction and Arabic's stretching stroke, none of which ends a word. */
const SILENT = /[\u00ad\u0640\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]/g;
/** In these scripts people leave the marks out when they type. */
const ACCENTED = /([\p{sc=Latin}\p{sc=Greek}\p{sc=Hebrew}\p{sc=Arabic}еЕ])\p{M}+/gu;
const PLAIN_LETTERS: Record<string, string> = {
  ...{ ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd', ð: 'd', þ: 'th', ı: 'i' },
  ...{ Æ: 'Ae', Œ: 'Oe', Ø: 'O', Ł: 'L', Đ: 'D', Þ: 'Th' },
};
const KOREAN_PARTICLE = /^.(은|는|이|가|을|를|에|의|도|만|과|와|로|으로|에서|에는)$/;
/** The end of a line breaks a word after a hyphen, and in Chinese and Japanese anywhere. */
const BROKEN_WORDS = [
  /[-‐](?<=(\p{L}{1,40}).)[ \t]*\n[ \t]*(\p{Ll}+)/gu,
  /\n(?<=([\u3041-\u30ff\u4e00-\u9fff]{1,6})\n)([\u3041-\u30ff\u4e00-\u9fff]{1,6})/gu,
];

let segmenter: Intl.Segmenter | undefined;

function spaced(run: string): string {
  segmenter ??= new Intl.Segmenter(undefined, { granularity: 'word' });
  return ` ${Array.from(segmenter.segment(run), ({ segment }) => segment).join(' ')} `;
}

/** Korean joins particles and endings to a word, so it is found by each pair of its syllables. */
function withSyllables(word: string): string {
  const pairs = word.length > 2 ? Array.from(word.slice(1), (_, at) => word.slice(at, at + 2)) : [];
  return ` ${[word, ...pairs, KOREAN_PARTICLE.test(word) ? word.charAt(0) : ''].join(' ')} `;
}

export function withoutAccents(text: string): string {
  return text
    .normalize('NFD')
    .replace(ACCENTED, '$1')
    .normalize()
    .replace(/\P{ASCII}/gu, (letter) => PLAIN_LETTERS[letter] ?? letter);
}

/** These go beside the words as they are written, whose accents a stemmer needs. */
function unaccentedWords(text: string): string[] {
  if (!/\P{ASCII}/u.test(text)) return [];
  return (text.match(/[\p{L}\p{M}]+/gu) ?? []).flatMap((word) => {
    const plain = withoutAccents(word);
    return plain === word ? [] : plain;
  });
}

function wholeWords(text: string): string[] {
  return BROKEN_WORDS.flatMap((pattern) =>
    Array.from(text.matchAll(pattern), ([, start = '', end = '']) => start + end),
  );
}

/** A passage or a question as Postgres should index it, with each word also as people would type it. */
export function searchable(written: string): string {
  const text = written
    .replace(SILENT, '')
    // Normalising would make 106 of 10⁶, and 11⁄2 of 1½.
    .replace(/(?<=\d|\p{L}{4})(?=[⁰¹²³⁴-⁹¼-¾⅐-⅞])/gu, ' ')
    .normalize('NFKC');
  const whole = [text, ...wholeWords(text)].join(' ');
  // Postgres would drop what looks like a tag, and keep what looks like a path in one piece.
  return [whole, ...unaccentedWords(whole)]
    .join(' ')
    .replace(/[\0<>/~\u200b]/g, ' ')
    .replace(UNSPACED, spaced)
    .replace(/[가-힣]+/g, withSyllables);
}
