import { parseHTML } from 'linkedom';
import { parse, serialize } from 'parse5';

export interface CssRule {
  selectorText?: string;
  style?: { getPropertyValue(name: string): string };
  media?: { mediaText: string };
  cssRules?: Iterable<CssRule>;
}

/** What is used of the DOM. Its own types would replace Node's `fetch` and `URL` in the whole server. */
export interface DomElement {
  nodeName: string;
  textContent: string;
  children: DomElement[];
  childNodes: DomElement[];
  parentNode: DomElement | null;
  previousSibling: DomElement | null;
  nextSibling: DomElement | null;
  /** Of a `style` element. */
  sheet?: { cssRules: Iterable<CssRule> };
  getAttribute(name: string): string | null;
  setAttribute(name: string, value: string): void;
  removeAttribute(name: string): void;
  matches(selector: string): boolean;
  closest(selector: string): DomElement | null;
  querySelector(selector: string): DomElement | null;
  querySelectorAll(selector: string): DomElement[];
  append(node: DomElement | string): void;
  before(node: DomElement | string): void;
  replaceWith(node: DomElement | string): void;
  remove(): void;
}

export interface DomDocument extends DomElement {
  body: DomElement;
  createElement(name: string): DomElement;
}

/** linkedom takes tags as they come, so parse5 first adds and closes those that a browser would. */
export function parseDocument(html: string): DomDocument {
  const whole = serialize(parse(html, { scriptingEnabled: false }));
  return (parseHTML(whole) as unknown as { document: DomDocument }).document;
}
