import { describeType, isBranch, isJsonObject, type Json, type JsonObject } from './json';
import { parseJsonText } from './json-text';
import { ValueError } from './value-error';

/** A file in a value. It only names the file: a run can open it if it was given it, or made it. */
export type FileValue = { file: string; name: string; mediaType: string; size: number };

/** For a model that passes a file to a tool. */
export const FILE_SCHEMA: JsonObject = {
  type: 'object',
  properties: {
    file: { type: 'string' },
    name: { type: 'string' },
    mediaType: { type: 'string' },
    size: { type: 'integer' },
  },
  required: ['file', 'name', 'mediaType', 'size'],
};

const FILE_ID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;

/** By its shape alone, which anyone can write. */
export function isFileValue(value: unknown): value is FileValue {
  return (
    isJsonObject(value) &&
    typeof value.file === 'string' &&
    FILE_ID.test(value.file) &&
    typeof value.name === 'string' &&
    typeof value.mediaType === 'string' &&
    typeof value.size === 'number'
  );
}

/** Without any other field. */
export function fileValueOf({ file, name, mediaType, size }: FileValue): FileValue {
  return { file, name, mediaType, size };
}

export function isSameFile(a: FileValue, b: FileValue): boolean {
  return a.file === b.file && a.name === b.name && a.mediaType === b.mediaType && a.size === b.size;
}

/** Each once, in order. Two that describe one file differently are both kept, so that a check sees the false one. */
export function distinctFiles(files: FileValue[]): FileValue[] {
  return [...new Map(files.map(fileValueOf).map((file) => [JSON.stringify(file), file])).values()];
}

/** The files anywhere in a value. */
export function filesIn(value: unknown): FileValue[] {
  const found: FileValue[] = [];
  const search = (each: unknown): void => {
    if (isFileValue(each)) found.push(each);
    if (isBranch(each)) for (const child of Object.values(each)) search(child);
  };
  search(value);
  return distinctFiles(found);
}

/** A filled `attachments`: files, and lists of them. Null and empty text, as of an upload that was left out, are none. */
export function listOfFiles(value: Json): FileValue[] {
  const flatten = (each: Json): FileValue[] => {
    if (each === null || each === '') return [];
    if (Array.isArray(each)) return each.flatMap(flatten);
    if (isFileValue(each)) return [each];
    const hint =
      typeof each === 'string' && isFileValue(parseJsonText(each.trim()))
        ? ' Write its placeholder alone, with nothing around it.'
        : '';
    throw new ValueError(`An attachment must be a file, not ${describeType(each)}.${hint}`);
  };
  return distinctFiles(flatten(value));
}

export function formatSize(bytes: number): string {
  if (bytes < 1024) return `${bytes} ${bytes === 1 ? 'byte' : 'bytes'}`;
  const power = bytes < 1000 * 1024 ? 1 : bytes < 1000 * 1024 ** 2 ? 2 : 3;
  const [amount, unit] = [bytes / 1024 ** power, ['kB', 'MB', 'GB'][power - 1]];
  return `${Number(amount.toFixed(amount < 10 ? 1 : 0))} ${unit}`;
}

/** Such as `invoice.pdf (12 kB)`. */
export function describeFile({ name, size }: FileValue): string {
  return `${name} (${formatSize(size)})`;
}

/** The file name in a Content-Disposition header (RFC 6266), if it has one. */
export function fileNameIn(disposition: string | undefined = ''): string | undefined {
  const encoded = /;\s*filename\*\s*=\s*"?utf-8'[\w-]*'([^;\s"]+)/i.exec(disposition)?.[1];
  const [, quoted, bare] =
    /(?:^|;)\s*filename\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^;]*))/i.exec(disposition) ?? [];
  const plain = quoted?.replace(/\\(["\\])/g, '$1') ?? bare?.trim();
  // Node reads a header as Latin-1, and many senders write UTF-8 there.
  const asBytes = plain?.replace(/[%\x80-\xff]/g, (char) => `%${char.charCodeAt(0).toString(16)}`);
  return (decoded(encoded) ?? decoded(asBytes) ?? plain) || undefined;
}

function decoded(text: string | undefined): string | undefined {
  try {
    return text && decodeURIComponent(text);
  } catch {
    return undefined;
  }
}
