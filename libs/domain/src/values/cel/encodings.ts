import { sha256 } from '@noble/hashes/sha2';
import { CSV_SEPARATORS, parseCsv, toCsv } from '../csv';
import { describeType, isBranch } from '../json';
import { parseJsonText, structureReader } from '../json-text';
import { cutText } from '../text';
import { ValueError } from '../value-error';
import type { Meter } from './meter';
import { digitsIfExact } from './numbers';
import type { Helper } from './overload';
import { toBoundedJson } from './results';

function textIn(name: string, given: unknown, meter: Meter): string {
  const text = digitsIfExact(given);
  if (typeof text !== 'string') throw new ValueError(`${name} takes text, not ${describeType(text)}`);
  meter.charge(5 + text.length / 5);
  return text;
}

function bytesIn(name: string, given: unknown, meter: Meter): Uint8Array {
  if (!(given instanceof Uint8Array)) return new TextEncoder().encode(textIn(name, given, meter));
  meter.charge(5 + given.length / 5);
  return given;
}

function toBase64(bytes: Uint8Array): string {
  let binary = '';
  for (let at = 0; at < bytes.length; at += 8192)
    binary += String.fromCharCode(...bytes.subarray(at, at + 8192));
  return btoa(binary);
}

/** In either alphabet. */
function fromBase64(digits: string): Uint8Array {
  const binary = atob(digits.replaceAll('-', '+').replaceAll('_', '/'));
  return new Uint8Array(binary.length).map((_zero, at) => binary.charCodeAt(at));
}

const CELL_COST = 4;

export const ENCODING_FUNCTIONS: Record<string, Helper> = {
  parseJson([given], meter) {
    // An output that is JSON has often been parsed already.
    if (isBranch(given)) return given;
    const text = textIn('parseJson', given, meter);
    const value = parseJsonText(text);
    if (value === undefined) throw new ValueError(`${cutText(JSON.stringify(text), 100)} is not JSON`);
    return value;
  },
  toJson: ([value], meter) => JSON.stringify(toBoundedJson(value, meter)),
  parseCsv([text, given], meter) {
    const separator = CSV_SEPARATORS.find((each) => each === given);
    if (given !== separator) throw new ValueError('the separator is a comma, a semicolon, a tab or a bar');
    return parseCsv(textIn('parseCsv', text, meter), separator, (cells) =>
      meter.charge((cells * CELL_COST) / 2),
    );
  },
  toCsv([given, columns], meter) {
    const rows = toBoundedJson(structureReader()(given), meter);
    if (!Array.isArray(rows)) throw new ValueError(`toCsv takes a list, not ${describeType(rows)}`);
    const areNames = Array.isArray(columns) && columns.every((name) => typeof name === 'string');
    if (columns !== undefined && !areNames) throw new ValueError('the columns of toCsv are a list of names');
    return toCsv(rows, areNames ? columns : undefined, (cells) => meter.charge(cells * CELL_COST));
  },
  'base64.encode': ([value], meter) => toBase64(bytesIn('base64.encode', value, meter)),
  'base64.decode'([given], meter) {
    const text = textIn('base64.decode', given, meter).replace(/[\r\n]/g, '');
    const digits = /^([\w+/-]*)={0,2}$/.exec(text)?.[1];
    if (digits === undefined || digits.length % 4 === 1)
      throw new ValueError(`${cutText(JSON.stringify(text), 100)} is not base64`);
    return fromBase64(digits);
  },
  sha256: ([value], meter) =>
    Array.from(sha256(bytesIn('sha256', value, meter)), (byte) => byte.toString(16).padStart(2, '0')).join(
      '',
    ),
};
