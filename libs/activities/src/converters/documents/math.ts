import { grouped } from '@forge/domain';

// An equation is written on one line, as it would be typed.

/** The spaces keep 1 and 1/2 from becoming 11/2. */
export function fraction(above: string, below: string): string {
  return ` ${grouped(above)}/${grouped(below)} `;
}

export function scripted(base: string, below: string, above: string): string {
  const script = (sign: string, text: string): string => (text.trim() ? sign + grouped(text) : '');
  const whole = /^[^+−\-*/×· ]*$/.test(base.trim()) ? base.trim() : grouped(base);
  return `${whole}${script('_', below)}${script('^', above)} `;
}

export function root(radicand: string, degree: string): string {
  return degree.trim() ? scripted(radicand, '', `1/${grouped(degree)}`) : `√${grouped(radicand)} `;
}

export function matrix(rows: string[][]): string {
  return rows.map((cells) => cells.map((cell) => cell.trim()).join(', ')).join('; ');
}

/** Equations have italic letters of their own. */
export function inPlainLetters(text: string): string {
  return text.replace(/[\u{1d400}-\u{1d7ff}]/gu, (letter) => letter.normalize('NFKC'));
}

export function tidyEquation(text: string): string {
  return inPlainLetters(text)
    .replace(/[\u2061-\u2064]/g, ' ')
    .replace(/\s+/g, ' ')
    .replace(/(?<=\() | (?=\))/g, '')
    .trim();
}
