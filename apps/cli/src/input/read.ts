import { createReadStream } from 'node:fs';
import { getSystemErrorMap } from 'node:util';
import { decodeText, formatLimit, NotText } from '@forge/domain';
import { CliError, EXIT } from '../failure';

export const STDIN = '-';

export class UnreadableFile extends CliError {
  constructor(
    readonly file: string,
    readonly reason: string,
  ) {
    super('INVALID_FILE', `${file}: ${reason}`, { exit: EXIT.badUsage });
  }
}

export function nameOfFile(path: string): string {
  return path === STDIN ? '<stdin>' : path;
}

export function unreadable(path: string, error: unknown): UnreadableFile {
  if (error instanceof UnreadableFile) return error;
  const { errno = 0, message } = error as NodeJS.ErrnoException;
  const reason =
    error instanceof NotText
      ? 'this is not UTF-8 text: save it as UTF-8'
      : (getSystemErrorMap().get(errno)?.[1] ?? message);
  return new UnreadableFile(nameOfFile(path), reason);
}

/** A file's content, or standard input's for `-`. It stops reading as soon as the limit is passed. */
export async function readBytes(path: string, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of (path === STDIN
      ? process.stdin
      : createReadStream(path)) as AsyncIterable<Buffer>) {
      bytes += chunk.length;
      if (bytes > maxBytes)
        throw new UnreadableFile(
          nameOfFile(path),
          `this is larger than the limit of ${formatLimit(maxBytes)}`,
        );
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  } catch (error) {
    throw unreadable(path, error);
  }
}

export async function readText(path: string, maxBytes: number): Promise<string> {
  try {
    return decodeText(await readBytes(path, maxBytes));
  } catch (error) {
    throw unreadable(path, error);
  }
}

/** `echo` and editors end a text with a line break that is no part of it. */
export function withoutFinalBreak(text: string): string {
  return text.replace(/\r?\n$/, '');
}
