import { SaxesParser } from 'saxes';
import { unreadable } from '../text';

/** Names have no prefix. An `id` from another namespace is called `relationship`, which it always is in Office. */
export interface XmlElement {
  name: string;
  attributes: Record<string, string | undefined>;
  children: XmlElement[];
  text: string;
}

/** Each is handed the elements of its name as they end, and the tree does not keep those. */
export type Takers = Record<string, (element: XmlElement) => void>;

const MAX_DEPTH = 500;

function localName(name: string): string {
  return name.slice(name.indexOf(':') + 1);
}

function elementOf(tag: string, given: Record<string, string>): XmlElement {
  const prefix = tag.slice(0, tag.indexOf(':') + 1);
  const attributes: XmlElement['attributes'] = {};
  for (const name in given) {
    const isRelationship = name.endsWith(':id') && name !== `${prefix}id`;
    attributes[isRelationship ? 'relationship' : localName(name)] = given[name];
  }
  return { name: localName(tag), attributes, children: [], text: '' };
}

/** Of content that Office writes twice, for new programs and for old, the tree has the first. */
export function parseXml(text: string, maxElements: number, takers: Takers = {}): XmlElement {
  const top = elementOf('', {});
  const open = [{ element: top, heldBefore: 0 }];
  let held = 0;
  const addText = (more: string): void => {
    const element = open.at(-1)?.element;
    if (element?.children.length === 0) element.text += more;
  };
  const parser = new SaxesParser();
  parser.on('text', addText);
  parser.on('cdata', addText);
  parser.on('opentag', ({ name, attributes }) => {
    if (open.push({ element: elementOf(name, attributes), heldBefore: held }) > MAX_DEPTH)
      throw unreadable('It is nested too deeply.');
    if (++held > maxElements) throw unreadable(`A part of it has more than ${maxElements} elements.`);
  });
  parser.on('closetag', () => {
    const { element = top, heldBefore = 0 } = open.pop() ?? {};
    const siblings = open.at(-1)?.element.children;
    if (Object.hasOwn(takers, element.name)) {
      takers[element.name]?.(element);
      held = heldBefore;
    } else if (element.name === 'AlternateContent')
      for (const chosen of childrenOf(element.children[0])) siblings?.push(chosen);
    else siblings?.push(element);
  });
  parser.write(text).close();
  return top.children[0] ?? top;
}

/** The first child of the first name, its first child of the second, and so on. */
export function child(parent: XmlElement | undefined, ...path: string[]): XmlElement | undefined {
  return path.reduce((element, name) => element?.children.find((each) => each.name === name), parent);
}

export function childrenOf(parent: XmlElement | undefined, name?: string): XmlElement[] {
  const children = parent?.children ?? [];
  return name ? children.filter((each) => each.name === name) : children;
}

/** The outermost ones with any of these names, in order. */
export function descendants(parent: XmlElement | undefined, ...names: string[]): XmlElement[] {
  return childrenOf(parent).flatMap((each) =>
    names.includes(each.name) ? each : descendants(each, ...names),
  );
}

export function valueOf(parent: XmlElement | undefined, ...path: string[]): string | undefined {
  return child(parent, ...path)?.attributes.val;
}

/** An attribute is off unless it is set. An element is on unless it says otherwise. */
export function isOn(flag: XmlElement | string | undefined): boolean {
  const value = typeof flag === 'object' ? (flag.attributes.val ?? '1') : flag;
  return value === '1' || value === 'true' || value === 'on';
}
