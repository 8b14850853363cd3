import { isNumber } from '../values/exact-number';
import { isJsonObject, type Json } from '../values/json';

const MASK = '[redacted]';

export interface Redactor {
  text(text: string): string;
  value(value: Json): Json;
}

function spellingsOf(secrets: Iterable<string>): string[] {
  const spellings = [...secrets]
    .filter((secret) => secret !== '')
    .flatMap((secret) => [
      secret,
      JSON.stringify(secret).slice(1, -1),
      encodeURIComponent(secret.toWellFormed()),
    ]);
  // Longest first, so that a secret which contains another is hidden whole.
  return [...new Set(spellings)].sort((a, b) => b.length - a.length);
}

/** Hides secrets that a server echoes, also where it wrote them into JSON text or a URL. */
export function redactorOf(secrets: Iterable<string>): Redactor {
  const hidden = spellingsOf(secrets);

  const text = (source: string): string =>
    hidden.reduce((result, secret) => result.replaceAll(secret, MASK), source);

  const value = (source: Json): Json => {
    if (typeof source === 'string') return text(source);
    if (isNumber(source)) return hidden.includes(String(source)) ? MASK : source;
    if (Array.isArray(source)) return source.map(value);
    if (!isJsonObject(source)) return source;
    return Object.fromEntries(Object.entries(source).map(([key, inner]) => [text(key), value(inner)]));
  };

  return hidden.length > 0 ? { text, value } : { text: (same) => same, value: (same) => same };
}

/** Redacts text that comes in pieces, holding back an end that could be the start of a secret. */
export class StreamRedactor {
  private held = '';
  private readonly spellings: string[];
  private readonly redact: Redactor;

  constructor(secrets: string[]) {
    this.spellings = spellingsOf(secrets);
    this.redact = redactorOf(secrets);
  }

  write(piece: string): string {
    const text = this.held + piece;
    let cut = Math.min(text.length, ...this.spellings.map((secret) => unfinishedFrom(text, secret)));
    // Nor may the cut fall inside a whole one.
    for (let before = Infinity; cut < before;) {
      before = cut;
      for (const secret of this.spellings) {
        const start = text.indexOf(secret, cut - secret.length + 1);
        if (start >= 0 && start < cut) cut = start;
      }
    }
    this.held = text.slice(cut);
    return this.redact.text(text.slice(0, cut));
  }
}

function unfinishedFrom(text: string, secret: string): number {
  let start = Math.max(0, text.length - secret.length + 1);
  while (start < text.length && !(text[start] === secret[0] && secret.startsWith(text.slice(start)))) start++;
  return start;
}
