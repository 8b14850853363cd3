import type { RE2JS } from 're2js';
import { LIMITS } from '../../limits';
import { compilePattern } from '../pattern';
import { tooLarge } from '../text';
import { ValueError } from '../value-error';
import type { Meter } from './meter';
import { digitsIfExact } from './numbers';
import type { Helper, Overload } from './overload';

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

/** What `extract` found. It answers `orValue` and its like as an optional does, and is otherwise its text, or null. */
export class Match {
  constructor(readonly text: string | null) {}
}

export function compileExtractor(pattern: string): RE2JS {
  const regex = compilePattern(pattern);
  if (regex.groupCount() <= 1) return regex;
  throw new ValueError('the pattern of extract can have one group at most: write the others as (?:…)');
}

function searched(name: string, args: unknown[], meter: Meter, compile = compilePattern): [RE2JS, string] {
  const [text, pattern] = [digitsIfExact(args[0]), args[1]];
  if (typeof text !== 'string' || typeof pattern !== 'string') throw new ValueError(`${name} takes text`);
  const regex = compile(pattern);
  meter.charge((text.length * regex.programSize()) / (name === 'matches' ? 100 : 20));
  return [regex, text];
}

export const TEXT_FUNCTIONS: Record<string, Helper> = {
  matches(args, meter) {
    const [regex, text] = searched('matches', args, meter);
    return regex.test(text);
  },
  extract(args, meter) {
    const [regex, text] = searched('extract', args, meter, compileExtractor);
    const matcher = regex.matcher(text);
    if (!matcher.find()) return new Match(null);
    return new Match(regex.groupCount() === 0 ? matcher.group() : matcher.group(1) || null);
  },
  replace(args, meter) {
    const [[text, old, fresh], limit] = [args.slice(0, 3).map(digitsIfExact), args.slice(3)];
    if (
      typeof text !== 'string' ||
      typeof old !== 'string' ||
      typeof fresh !== 'string' ||
      !areIndexes(limit, 1)
    )
      throw new ValueError(
        'replace takes the text to find, the text to put there, and perhaps how many times',
      );
    meter.chargeFor(text);
    const [most = -1] = limit;
    let [result, copied, from] = ['', 0, 0];
    for (let count = 0; count !== most && from <= text.length; count++) {
      const at = text.indexOf(old, from);
      if (at < 0) break;
      meter.charge(2);
      result += text.slice(copied, at) + fresh;
      if (result.length > LIMITS.valueBytes) throw tooLarge('a text in it');
      copied = at + old.length;
      // Empty text is found before each character, and at the end.
      from = old ? copied : at + ((text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1);
    }
    return result + text.slice(copied);
  },
};
