import { decodeText, ForgeError, messageOf } from '@forge/domain';

/** A file that cannot be read, and why, in words for the person who brought it. */
export function unreadable(message: string): ForgeError {
  return new ForgeError('BAD_INPUT', message);
}

export function textOfFile(bytes: Uint8Array, charset?: string): string {
  try {
    return decodeText(bytes, charset);
  } catch (error) {
    throw unreadable(`${messageOf(error).replace(/^i/, 'I')}. Save it as UTF-8.`);
  }
}
