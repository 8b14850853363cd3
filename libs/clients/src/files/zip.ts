import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { ForgeError, formatLimit, isInnerPath, messageOf } from '@forge/domain';
import { strToU8, zipSync } from 'fflate';
import { type Entry, fromBuffer, type Options, type ZipFile } from 'yauzl';
import { unreadable } from './text';

interface ZipLimits {
  files: number;
  /** Unpacked. */
  bytes: number;
}

const FILE_TYPE = 0o170000;
const LINK = 0o120000;

/** `files` and `bytes` are the totals so far. */
export function requireWithin(limits: ZipLimits, files: number, bytes: number): void {
  if (files <= limits.files && bytes <= limits.bytes) return;
  throw new ForgeError(
    'TOO_LARGE',
    `It holds more than the limit of ${limits.files} files and ${formatLimit(limits.bytes)}.`,
  );
}

export function requireInnerPath(path: string): string {
  if (isInnerPath(path) && path.length <= 1000) return path;
  throw unreadable(
    `The path ${JSON.stringify(path.slice(0, 200))} leaves its folder, or cannot name a file.`,
  );
}

function entriesOf(zip: ZipFile): Promise<Entry[]> {
  const entries: Entry[] = [];
  return new Promise((resolve, reject) => {
    zip.on('entry', (entry: Entry) => entries.push(entry));
    zip.on('end', () => resolve(entries)).on('error', reject);
  });
}

/** Tools that write UTF-8 often leave out the flag that says so, and Windows has written backslashes. */
function pathOf({ fileNameRaw }: Entry): string {
  return fileNameRaw
    .toString()
    .replaceAll('\\', '/')
    .replace(/^(\.\/)+/, '');
}

/** Its files, or those `wanted`, by path. Nothing is unpacked before the sizes are checked, and none may outgrow its stated size. */
export async function readZip(
  bytes: Buffer,
  limits: ZipLimits,
  wanted: RegExp = /[^/]$/,
): Promise<Map<string, Buffer>> {
  try {
    const zip = await promisify<Buffer, Options, ZipFile>(fromBuffer)(bytes, { decodeStrings: false });
    // Folders count as entries too.
    requireWithin(limits, zip.entryCount / 2, 0);
    const entries = (await entriesOf(zip)).filter((entry) => wanted.test(pathOf(entry)));
    const size = entries.reduce((sum, entry) => sum + entry.uncompressedSize, 0);
    requireWithin(limits, entries.length, size);

    const files = new Map<string, Buffer>();
    for (const entry of entries) {
      const path = requireInnerPath(pathOf(entry));
      if (((entry.externalFileAttributes >>> 16) & FILE_TYPE) === LINK)
        throw unreadable(`${path} is a link.`);
      if (entry.isEncrypted()) throw unreadable('It is protected by a password.');
      if (files.has(path)) throw unreadable(`It holds ${path} twice.`);
      files.set(path, await buffer(await zip.openReadStreamPromise(entry)));
    }
    return files;
  } catch (error) {
    throw error instanceof ForgeError
      ? error
      : unreadable(`It is not a whole zip archive: ${messageOf(error)}`);
  }
}

export function writeZip(files: Map<string, string>): Buffer {
  return Buffer.from(zipSync(Object.fromEntries([...files].map(([path, text]) => [path, strToU8(text)]))));
}
