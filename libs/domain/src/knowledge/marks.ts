/** Text that looks the same throughout. */
export interface Span {
  text: string;
  struck?: boolean;
  script?: 'super' | 'sub';
}

/** Raised only for looks: the end of an ordinal, or a sign that is small anyway. */
const ORNAMENT = /^(st|nd|rd|th|er|re|e|ème|[ºª®™©°*†‡§]+)$/;
const NOTE_MARK = /^(\d{1,3}|[a-z])([,–-] ?(\d{1,3}|[a-z]))*\)?$/;
/** What nobody raises to a power: a word, the end of a clause, a year, an amount, or nothing at all. */
const TAKES_A_NOTE =
  /(^|\p{L}{4}|[\s.,;:!?%"”’\p{Sc}]|\b(19|20)\d\d|[1-9]\d{0,2}[, ]\d{3}(\.\d+)?|\p{Sc} ?[\d.,]+)$/u;
const UNIT = /\b(inch(es)?|f(oo|ee)t|yards?|miles?|\w*met(er|re)s?|radius|height|seconds?)$/i;
const LOOK_BACK = 20;

/** In brackets, unless it is one number or one name. */
export function grouped(term: string): string {
  const text = term.trim();
  return /^([-−+]?\d+([.,]\d+)*|[\p{L}∞]+|\([^()]*\))$/u.test(text) ? text : `(${text})`;
}

export function noteMark(label: string | number): string {
  return `[^${label}]`;
}

/** A superscript, as a power or as a note's mark, by the text that it follows. */
export function raised(text: string, before: string): string {
  if (/^\[.+\]$/.test(text)) return noteMark(text.slice(1, -1));
  const tail = before.slice(-LOOK_BACK);
  if (ORNAMENT.test(text)) return text;
  // The cents of a price tag.
  if (/^(00|49|50|9\d)$/.test(text) && /\p{Sc} ?\d+$/u.test(tail)) return `.${text}`;
  return NOTE_MARK.test(text) && TAKES_A_NOTE.test(tail) && !(/^[23]$/.test(text) && UNIT.test(tail))
    ? noteMark(text.replace(')', ''))
    : `^${grouped(text)}`;
}

export function lowered(text: string): string {
  return /^\d+$/.test(text)
    ? text.replace(/\d/g, (digit) => '₀₁₂₃₄₅₆₇₈₉'.charAt(Number(digit)))
    : `_${grouped(text)}`;
}

/** A raised number, a slash and a lowered one. The space keeps 3 and 1/2 from becoming 31/2. */
export function smallFraction(above: string, below: string, before: string): string {
  return `${/\d$/.test(before) ? ' ' : ''}${grouped(above)}/${grouped(below)}`;
}

/** Changes each line, and leaves the space around it where it is. */
function eachLine(text: string, change: (line: string) => string): string {
  return text.replace(/\S(?:.*\S)?/g, change);
}

export function struckOut(text: string): string {
  return eachLine(text, (line) => `~~${line}~~`);
}

/** Text in which a struck 40 before 25, or a raised 6 after 10, cannot be taken for one number. */
export function textOfSpans(spans: Span[]): string {
  const runs: Span[] = [];
  for (const span of spans) {
    const last = runs.at(-1);
    if (last && !last.struck === !span.struck && last.script === span.script) last.text += span.text;
    else if (span.text) runs.push({ ...span });
  }
  for (const [at, run] of runs.entries()) {
    const [slash, below] = [runs[at + 1], runs[at + 2]];
    if (run.script !== 'super' || below?.script !== 'sub' || !slash || !/^ ?[/⁄] ?$/.test(slash.text))
      continue;
    Object.assign(run, {
      text: smallFraction(run.text, below.text, runs[at - 1]?.text ?? ''),
      script: undefined,
    });
    slash.text = below.text = '';
  }
  return runs
    .map(({ text, struck, script }, at) => {
      const before = runs[at - 1]?.text ?? '';
      const placed = script
        ? eachLine(text, (line) => (script === 'sub' ? lowered(line) : raised(line, before)))
        : text;
      const apart = script === 'super' && /\d$/.test(placed) && /^\d/.test(runs[at + 1]?.text ?? '');
      return (struck ? struckOut(placed) : placed) + (apart ? ' ' : '');
    })
    .join('');
}

/** Indented, a line that looks like a heading or a code fence is taken as text. */
export function asProse(text: string): string {
  return text.replace(/^ {0,3}(?=#{1,6}\s|```|~~~|===|---)/gm, '    ');
}
