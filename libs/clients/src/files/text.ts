import { ForgeError } from '@forge/domain';

/** A file that cannot be read, and why, in words for the person who brought it. */
export function unreadable(message: string): ForgeError {
  return new ForgeError('BAD_INPUT', message);
}

export function textOfFile(bytes: Uint8Array): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw unreadable('It is not UTF-8 text. Save it as UTF-8.');
  }
}
