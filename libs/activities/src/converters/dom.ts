import { parseHTML } from 'linkedom';
import { parse, serialize } from 'parse5';

/** What is used of the DOM. Its own types would replace Node's `fetch` and `URL` in the whole server. */
export interface DomElement {
  nodeName: string;
  textContent: string;
  children: DomElement[];
  getAttribute(name: string): string | null;
  setAttribute(name: string, value: string): void;
  removeAttribute(name: string): void;
  closest(selector: string): DomElement | null;
  querySelector(selector: string): DomElement | null;
  querySelectorAll(selector: string): DomElement[];
  remove(): void;
}

export interface DomDocument extends DomElement {
  body: DomElement;
}

export const UNSEEN = 'script, style, template, svg, iframe, object, embed, canvas, select, [hidden]';

/** linkedom takes tags as they come, so parse5 first adds and closes those that a browser would. */
export function parseDocument(html: string): DomDocument {
  const whole = serialize(parse(html, { scriptingEnabled: false }));
  return (parseHTML(whole) as unknown as { document: DomDocument }).document;
}
