import { formatLimit, LIMITS } from '../limits';
import { isBranch, type Json } from './json';
import { ValueError } from './value-error';

export function toText(value: Json): string {
  return isBranch(value) ? JSON.stringify(value) : String(value);
}

export function utf8Length(text: string): number {
  return /[\u0080-\uffff]/.test(text) ? new TextEncoder().encode(text).length : text.length;
}

export function tooLarge(what: string): ValueError {
  return new ValueError(`${what} is larger than the limit of ${formatLimit(LIMITS.valueBytes)}`);
}

/** Refuses a value that is too large or too deep, as soon as that is known. `what` starts the message. */
export function checkValue(value: Json, what: string): void {
  let bytes = 0;
  const visit = (part: Json, depth: number): void => {
    if (!isBranch(part)) {
      bytes += utf8Length(String(part)) + (typeof part === 'string' && depth > 0 ? 2 : 0);
    } else if (depth >= LIMITS.valueDepth) {
      throw new ValueError(`${what} is nested deeper than the limit of ${LIMITS.valueDepth} levels`);
    } else if (Array.isArray(part)) {
      bytes += part.length + 1;
      for (const item of part) visit(item, depth + 1);
    } else {
      bytes += 1;
      for (const [key, child] of Object.entries(part)) {
        bytes += utf8Length(key) + 4;
        visit(child, depth + 1);
      }
    }
    if (bytes > LIMITS.valueBytes) throw tooLarge(what);
  };
  visit(value, 0);
}

function cutMarker(count: number): string {
  return `\n[… ${count} characters cut …]\n`;
}

function splitsPair(text: string, index: number): boolean {
  return (text.codePointAt(index - 1) ?? 0) > 0xffff;
}

/** Keeps the start and the end within `maxChars`, except that the marker between them is never cut. */
export function cutText(text: string, maxChars: number): string {
  const markerLength = cutMarker(text.length).length;
  if (text.length <= Math.max(maxChars, markerLength)) return text;
  const room = Math.max(0, Math.floor(maxChars) - markerLength);
  let headEnd = Math.ceil((room * 2) / 3);
  let tailStart = text.length - (room - headEnd);
  if (splitsPair(text, headEnd)) headEnd--;
  if (splitsPair(text, tailStart)) tailStart++;
  return text.slice(0, headEnd) + cutMarker(tailStart - headEnd) + text.slice(tailStart);
}

/** The start of a text, as one line. */
export function firstLine(text: string, maxLength: number = 200): string {
  const line = text
    .slice(0, 4 * maxLength)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  const whole = line.length <= maxLength && text.length <= 4 * maxLength;
  return whole ? line : `${line.slice(0, maxLength - 1).replace(/[\uD800-\uDBFF]$/, '')}…`;
}
