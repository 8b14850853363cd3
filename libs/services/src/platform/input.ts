import { ForgeError } from '@forge/domain';

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

export function isId(text: string): boolean {
  return UUID.test(text);
}

export function notFound(what: string): ForgeError {
  return new ForgeError('NOT_FOUND', `There is no such ${what}.`);
}

/** A malformed id names nothing, and Postgres would refuse it with an error of its own. */
export function requireId(id: string, what: string): string {
  if (!isId(id)) throw notFound(what);
  return id.toLowerCase();
}

/** A short line that a person typed, such as a name or a label. */
export function requireLine(text: string, field: string, maxLength: number = 200): string {
  const line = text.trim();
  if (line === '' || line.length > maxLength || /\p{Cc}/u.test(line)) {
    throw new ForgeError('BAD_INPUT', `The ${field} must be one line of 1 to ${maxLength} characters.`, {
      field,
    });
  }
  return line;
}

/** For a `text` column, which cannot hold NUL. */
export function withoutNul(text: string): string {
  return text.replaceAll('\0', '\uFFFD');
}

/** An ILIKE pattern that finds the text as typed, anywhere. */
export function containing(text: string): string {
  return `%${withoutNul(text).replace(/[\\%_]/g, '\\$&')}%`;
}

/** A file that was sent as base64. `what` starts the messages. */
export function requireFile(base64: string, maxBytes: number, what: string): Buffer {
  if (Buffer.byteLength(base64, 'base64') > maxBytes)
    throw new ForgeError('TOO_LARGE', `${what} is larger than the limit of ${maxBytes / 2 ** 20} MB.`);
  if (/[^\w+/=\s-]/.test(base64)) throw new ForgeError('BAD_INPUT', `${what} must be sent as base64.`);
  return Buffer.from(base64, 'base64');
}
