import { isJsonObject, type Json } from '../values/json';

const MASK = '[redacted]';

export interface Redactor {
  text(text: string): string;
  value(value: Json): Json;
}

/** Hides secrets that a server echoes, also where it wrote them into JSON text or a URL. */
export function redactorOf(secrets: Iterable<string>): Redactor {
  const spellings = [...secrets]
    .filter((secret) => secret !== '')
    .flatMap((secret) => [
      secret,
      JSON.stringify(secret).slice(1, -1),
      encodeURIComponent(secret.toWellFormed()),
    ]);
  // Longest first, so that a secret which contains another is hidden whole.
  const hidden = [...new Set(spellings)].sort((a, b) => b.length - a.length);

  const text = (source: string): string =>
    hidden.reduce((result, secret) => result.replaceAll(secret, MASK), source);

  const value = (source: Json): Json => {
    if (typeof source === 'string') return text(source);
    if (typeof source === 'number') return hidden.includes(String(source)) ? MASK : source;
    if (Array.isArray(source)) return source.map(value);
    if (!isJsonObject(source)) return source;
    return Object.fromEntries(Object.entries(source).map(([key, inner]) => [text(key), value(inner)]));
  };

  return hidden.length > 0 ? { text, value } : { text: (same) => same, value: (same) => same };
}
