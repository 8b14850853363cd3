import { ValueError } from '../value-error';
import type { Overload } from './overload';

// CEL counts characters, where the library counts UTF-16 units and so can cut an emoji in half.

const HAS_PAIRS = /[\ud800-\udfff]/;

function characterCount(text: string): number {
  return HAS_PAIRS.test(text) ? text.replace(/[\u{10000}-\u{10ffff}]/gu, '.').length : text.length;
}

/** Where the character with this index starts. The index may be that of the end. */
function offsetOf(text: string, index: number): number {
  const count = characterCount(text);
  if (index < 0 || index > count) throw new ValueError(`${index} is outside a text of ${count} characters`);
  if (count === text.length) return index;
  let offset = 0;
  for (let passed = 0; passed < index; passed++) offset += (text.codePointAt(offset) ?? 0) > 0xffff ? 2 : 1;
  return offset;
}

function areIndexes(values: unknown[], most: number): values is number[] {
  return values.length <= most && values.every(Number.isInteger);
}

function search(method: 'indexOf' | 'lastIndexOf'): Overload {
  return ([text, wanted, ...from]) => {
    if (typeof text !== 'string' || typeof wanted !== 'string' || !areIndexes(from, 1)) return undefined;
    const found = text[method](wanted, from[0] === undefined ? undefined : offsetOf(text, from[0]));
    return found < 0 ? found : characterCount(text.slice(0, found));
  };
}

function asciiCase(letters: RegExp, change: (text: string) => string): Overload {
  return ([text, ...more]) =>
    typeof text === 'string' && more.length === 0 ? text.replace(letters, change) : undefined;
}

export const TEXT_OVERLOADS: Record<string, Overload> = {
  substring([text, ...range]) {
    if (typeof text !== 'string' || range.length === 0 || !areIndexes(range, 2)) return undefined;
    const [start = 0, end = text.length] = range.map((index) => offsetOf(text, index));
    if (end < start) throw new ValueError('substring cannot end before it starts');
    return text.slice(start, end);
  },
  indexOf: search('indexOf'),
  lastIndexOf: search('lastIndexOf'),
  split([text, separator, ...limit], meter) {
    if (typeof text !== 'string' || separator !== '' || !areIndexes(limit, 1)) return undefined;
    meter.charge(text.length);
    const [most = -1] = limit;
    const parts = [...text];
    if (most < 0 || parts.length <= most) return parts;
    return most === 0 ? [] : [...parts.slice(0, most - 1), parts.slice(most - 1).join('')];
  },
  lowerAscii: asciiCase(/[A-Z]+/g, (text) => text.toLowerCase()),
  upperAscii: asciiCase(/[a-z]+/g, (text) => text.toUpperCase()),
};
