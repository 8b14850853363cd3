import { lowered, noteMark, raised } from '@forge/domain';
import { numeral, type NumeralStyle } from '../numerals';
import { tickBox } from '../symbols';
import type { DomDocument, DomElement } from './dom';
import { mathText } from './mathml';

/** On an element whose text is Markdown already. */
export const AS_IS = 'data-forge-as-is';
/** On an item of a numbered list. */
export const ITEM_NUMBER = 'data-forge-number';

/** KaTeX and Wikipedia draw an equation beside its MathML. */
const UNSEEN = `script, style, template, iframe, object, embed, canvas, datalist, rt, rp, [hidden],
  .katex-html, [class*="mwe-math-fallback"]`;
/** Hidden, one of these is a tab or a fold that a click opens. */
const PANELS = /^(DIV|SECTION|MAIN|ARTICLE|FORM|UL|OL|DL|DD|TABLE|TBODY|P)$/;
const LIST_STYLES: Record<string, NumeralStyle> = {
  ...{ a: 'a', A: 'A', i: 'i', I: 'I', 'lower-roman': 'i', 'upper-roman': 'I' },
  ...{ 'lower-alpha': 'a', 'upper-alpha': 'A', 'lower-latin': 'a', 'upper-latin': 'A' },
};
/** The names that common style sheets, which are not loaded, give to struck text. */
const STRUCK_CLASS = /(^|[\s-])(line-through|strike(through)?)(\s|$)/;

/** What each class declares in the page's own style sheets. Editors that export HTML put every look there. */
function classStyles(document: DomDocument): Map<string, string> {
  const styles = new Map<string, string>();
  for (const rule of document.querySelectorAll('style').flatMap((sheet) => sheet.textContent.split('}'))) {
    const [selectors = '', declarations = ''] = rule.split('{');
    const matters = declarations
      .match(/line-through|(vertical-align|list-style(-type)?):\s*[\w-]+/g)
      ?.join(';');
    if (!matters) continue;
    for (const selector of selectors.split(',')) {
      const name = /^\w*\.([\w-]+)$/.exec(selector.split('*/').at(-1)?.trim() ?? '')?.[1];
      if (name) styles.set(name, matters);
    }
  }
  return styles;
}

function fieldText(field: DomElement): string {
  if (field.nodeName === 'SELECT')
    return (
      (field.querySelector('option[selected]') ?? field.querySelector('option'))?.textContent.trim() ?? ''
    );
  const type = field.getAttribute('type')?.toLowerCase() ?? 'text';
  if (type === 'checkbox' || type === 'radio') return tickBox(field.getAttribute('checked') !== null);
  return /^(hidden|password|submit|button|reset|image|file)$/.test(type)
    ? ''
    : (field.getAttribute('value') ?? '');
}

function numberItems(list: DomElement, style: string): void {
  const items = list.children.filter(({ nodeName }) => nodeName === 'LI');
  const step = list.getAttribute('reversed') === null ? 1 : -1;
  const named = /list-style(?:-type)?:\s*([\w-]+)/.exec(style)?.[1] ?? list.getAttribute('type') ?? '';
  const given = (element: DomElement, name: string, otherwise: number): number => {
    const number = parseInt(element.getAttribute(name) ?? '');
    return Number.isNaN(number) ? otherwise : number;
  };
  let number = given(list, 'start', step > 0 ? 1 : items.length) - step;
  for (const item of items) {
    number = given(item, 'value', number + step);
    item.setAttribute(ITEM_NUMBER, numeral(number, LIST_STYLES[named] ?? '1'));
  }
}

/** Puts into the text what a browser shows by other means, such as a line through a price, and removes what it hides. */
export function showAsSeen(document: DomDocument): void {
  const styles = classStyles(document);
  for (const element of document.querySelectorAll(UNSEEN)) element.remove();
  let before = '';

  function replace(element: DomElement, text: string): void {
    const written = document.createElement('span');
    written.setAttribute(AS_IS, '');
    written.textContent = before = text;
    element.replaceWith(written);
  }

  function visit(node: DomElement, inStruck: boolean): void {
    const name = node.nodeName.toUpperCase();
    if (name === '#TEXT') {
      before = node.textContent;
      if (!inStruck || !before.trim()) return;
      const struck = document.createElement('del');
      node.replaceWith(struck);
      return struck.append(node);
    }
    if (name.startsWith('#')) return;
    const classes = node.getAttribute('class') ?? '';
    const style = [node.getAttribute('style'), ...classes.split(/\s+/).map((each) => styles.get(each))].join(
      ';',
    );
    const script =
      /^SU[PB]$/.exec(name)?.[0] ?? (name === 'SPAN' && /vertical-align:\s*(sup|sub)/.exec(style)?.[1]);
    const isStruck =
      inStruck ||
      /^(DEL|S|STRIKE)$/.test(name) ||
      style.includes('line-through') ||
      STRUCK_CLASS.test(classes);

    if (/display:\s*none/.test(style) && !PANELS.test(name) && !node.querySelector('math')) node.remove();
    else if (name === 'MATH') replace(node, mathText(node));
    else if (name === 'SVG')
      node.replaceWith(
        node
          .querySelectorAll('text')
          .map((each) => each.textContent)
          .join('; '),
      );
    else if (name === 'INPUT' || name === 'SELECT') node.replaceWith(` ${fieldText(node)} `);
    else if (script) {
      const text = node.textContent.trim();
      const isLink = node.querySelector('a[href]') !== null || node.parentNode?.nodeName === 'A';
      if (!text) return;
      if (script.toLowerCase() === 'sub') replace(node, lowered(text));
      else replace(node, isLink && /^\d+$/.test(text) ? noteMark(text) : raised(text, before));
    } else {
      if (name === 'OL') numberItems(node, style);
      if (/^(P|LI|TD|TH|DIV|BR)$/.test(name)) before = '';
      for (const each of [...node.childNodes]) visit(each, isStruck);
    }
  }

  for (const node of [...document.body.childNodes]) visit(node, false);
}
