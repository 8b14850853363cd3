import { lowered, noteMark, raised, smallFraction, struckOut, tickBox } from '@forge/domain';
import { numeral, type NumeralStyle } from '../numerals';
import type { DomDocument, DomElement } from './dom';
import { mathText } from './mathml';
import { inlineLook, sheetLooks } from './styles';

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
/** A style sheet may hide any other element only until a script shows it. */
const PHRASES = /^(SPAN|A|B|I|EM|STRONG|SMALL|SUP|SUB|LABEL|TIME|BDI)$/;
const SETS_APART = /^(inline-)?(flex|grid)$/;
const SETS_APART_CLASS = /(^|\s)(d-)?(inline-)?(flex|grid)(\s|$)/;
/** The names that common style sheets, which are not loaded, give to struck text. */
const STRUCK_CLASS = /(^|[\s-])(line-through|strike(through)?)(\s|$)/;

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

function numberItems(list: DomElement, style: string | undefined): void {
  const items = list.children.filter(({ nodeName }) => nodeName === 'LI');
  const step = list.getAttribute('reversed') === null ? 1 : -1;
  const named =
    style?.split(' ').find((word) => word === 'decimal' || word in LIST_STYLES) ??
    list.getAttribute('type') ??
    '';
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

/** The parts of a fraction that is set as a raised number, a slash and a lowered one. */
function fractionFrom(raisedPart: DomElement): [slash: DomElement, below: DomElement] | undefined {
  const slash = raisedPart.nextSibling;
  const below = slash?.nextSibling;
  if (!slash || below?.nodeName !== 'SUB' || !/^[/⁄]$/.test(slash.textContent)) return undefined;
  return [slash, below];
}

/** Puts into the text what a browser shows by other means, such as a line through a price, and removes what it hides. */
export function showAsSeen(document: DomDocument): void {
  const sheetLook = sheetLooks(document);
  for (const element of document.querySelectorAll(UNSEEN)) element.remove();
  let before = '';

  function replace(element: DomElement, text: string): void {
    const written = document.createElement('span');
    written.setAttribute(AS_IS, '');
    written.textContent = before = text;
    element.replaceWith(written);
  }

  /** Only the layout may part two words or numbers. Single letters are parted for an effect. */
  function keepApart(element: DomElement): void {
    const text = element.textContent;
    const joint = before.slice(-1) + text.charAt(0);
    if (/^\d\d$/.test(joint)) element.before('; ');
    else if (/^[\p{L}\d]{2}$/u.test(joint) && text.length + before.length > 2) element.before(' ');
  }

  /** `isApart`: its parent lays out each child by itself. */
  function visit(node: DomElement, inStruck: boolean, isApart: boolean): void {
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
    const own = inlineLook(node);
    const look = { ...sheetLook(node), ...own };
    const script =
      /^SU[PB]$/.exec(name)?.[0] ?? (name === 'SPAN' && /^(sup|sub)/.exec(look.align ?? '')?.[0]);
    const isStruck =
      inStruck ||
      /^(DEL|S|STRIKE)$/.test(name) ||
      /line-through/.test(look.decoration ?? '') ||
      STRUCK_CLASS.test(classes);
    const isHidden =
      own.display === 'none' ? !PANELS.test(name) : look.display === 'none' && PHRASES.test(name);
    const checked =
      /^(checkbox|radio|switch)$/.test(node.getAttribute('role') ?? '') && node.getAttribute('aria-checked');
    if (!script && PHRASES.test(name) && (isApart || look.display === 'block')) keepApart(node);

    if (isHidden && !node.querySelector('math')) node.remove();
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
      const parts = name === 'SUP' ? fractionFrom(node) : undefined;
      let shown: string;
      if (parts) shown = smallFraction(text, parts[1].textContent.trim(), before);
      else if (script.toLowerCase() === 'sub') shown = lowered(text);
      else shown = isLink && /^\d+$/.test(text) ? noteMark(text) : raised(text, before);
      for (const part of parts ?? []) part.textContent = '';
      replace(node, isStruck ? struckOut(shown) : shown);
    } else {
      if (name === 'OL') numberItems(node, look.listStyle);
      if (checked) node.before(` ${tickBox(checked === 'true')} `);
      if (/^(P|LI|TD|TH|DIV|BR)$/.test(name)) before = '';
      const setsApart = SETS_APART.test(look.display ?? '') || SETS_APART_CLASS.test(classes);
      for (const each of [...node.childNodes]) visit(each, isStruck, setsApart);
    }
  }

  for (const node of [...document.body.childNodes]) visit(node, false, false);
}
