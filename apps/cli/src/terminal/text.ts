import { stripVTControlCharacters, styleText } from 'node:util';

export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';

export interface Styled {
  style: Style;
  text: string;
}

/** What a person reads. Colour is kept apart from the words, so that no word can act on the terminal. */
export type Text = string | Styled | Text[];

/** Control characters but for tab and newline, and the marks that reorder the text around them. */
const UNSAFE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

export function styled(style: Style, text: string): Styled {
  return { style, text };
}

export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(UNSAFE, '');
}

export function oneLine(text: string): string {
  return plain(text).replace(/\s+/g, ' ').trim();
}

/** JSON in which whatever `plain` would drop is written as an escape, and so is both harmless and seen. */
export function safeJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent).replace(
    UNSAFE,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** One below the other, leaving out those that are absent. */
export function lines(parts: (Text | false | null | undefined)[]): Text {
  return parts
    .filter((part) => part !== false && part !== null && part !== undefined)
    .flatMap((part, index) => (index === 0 ? [part] : ['\n', part]));
}

export function indented(text: string, margin = '  '): string {
  return margin + text.replaceAll('\n', `\n${margin}`);
}

export function render(text: Text, colour: boolean): string {
  if (typeof text === 'string') return plain(text);
  if (Array.isArray(text)) return text.map((part) => render(part, colour)).join('');
  return colour ? styleText(text.style, plain(text.text), { validateStream: false }) : plain(text.text);
}
