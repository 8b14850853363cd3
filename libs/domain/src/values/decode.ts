import { ValueError } from './value-error';

/** The bytes are not text in the encoding that they were said to have. */
export class NotText extends ValueError {}

/** The one way in which bytes from outside become text. It guesses nothing, and replaces nothing. */
export function decodeText(bytes: Uint8Array, charset: string = 'UTF-8'): string {
  try {
    // Unless it streams, Node 20 reads windows-1252 as Latin-1, which has no euro sign or curly quotes.
    const decoder = new TextDecoder(charset, { fatal: true });
    return decoder.decode(bytes, { stream: true }) + decoder.decode();
  } catch (error) {
    const name = charset.slice(0, 40);
    throw new NotText(
      (error as Error).name === 'RangeError' ? `its charset, ${name}, is unknown` : `it is not ${name} text`,
    );
  }
}

/** The charset that a Content-Type declares. */
export function charsetOf(contentType: string | undefined): string | undefined {
  return /;\s*charset\s*=\s*["']?([\w.:-]+)/i.exec(contentType ?? '')?.[1];
}
