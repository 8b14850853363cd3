import { isJsonObject, type Json } from './json';
import type { Writer } from './template';
import { cutText, toText } from './text';
import { ValueError } from './value-error';

// Writers that keep a value from changing the shape of the text that it lands in.

export function percentEncoded(value: Json): string {
  return encodeURIComponent(toText(value).toWellFormed());
}

/** A list repeats its name, an object's fields go in brackets, and null is left out. */
export function formPairs(name: string, value: Json): string[] {
  if (value === null) return [];
  if (Array.isArray(value)) {
    return value.flatMap((item, index) => formPairs(isJsonObject(item) ? `${name}[${index}]` : name, item));
  }
  if (!isJsonObject(value)) return [`${percentEncoded(name)}=${percentEncoded(value)}`];
  return Object.entries(value).flatMap(([key, child]) => formPairs(name ? `${name}[${key}]` : key, child));
}

/** A header holds printable ASCII, so anything else, a line break included, is percent-encoded. */
export function headerSafe(text: string): string {
  return text.replace(/[^\x20-\x7e]+/g, percentEncoded);
}

export function markupEscaped(value: Json): string {
  return toText(value).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** For one template: inside quotes a value is part of that string, and outside them a JSON value of its own. */
export function jsonWriter(): Writer {
  let quoted = false;
  return (value, before) => {
    for (const [token] of before.matchAll(/\\.|"/gs)) if (token === '"') quoted = !quoted;
    return quoted ? JSON.stringify(toText(value)).slice(1, -1) : JSON.stringify(value);
  };
}

/** For one template. Only a placeholder that begins it may hold an address; any other is one piece of it. */
export function urlWriter(): Writer {
  let written = '';
  const piece = (value: Json): string => {
    const text = toText(value);
    const refuse = (place: string): never => {
      throw new ValueError(
        `${cutText(JSON.stringify(text), 100)} cannot stand in the ${place} of an address`,
      );
    };
    if (written === '') return text.trim();
    if (!/^[a-z]+:\/\/[^/?#]*[/?#]/i.test(written)) return /^[\w.:-]*$/.test(text) ? text : refuse('host');
    // No encoding keeps a server from reading these as a way up the path.
    return /^\.\.?$/.test(text) && !/[?#]/.test(written) ? refuse('path') : percentEncoded(text);
  };
  return (value, before) => {
    written += before;
    const text = piece(value);
    written += text;
    return text;
  };
}
