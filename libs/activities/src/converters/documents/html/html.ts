import { textOfFile } from '@forge/clients';
import type { Section } from '@forge/domain';
import sniffEncoding from 'html-encoding-sniffer';
import { pictureText, type Unread, type UnreadKind } from '../unread';
import { type DomElement, parseDocument } from './dom';
import { showAsSeen } from './looks';
import { toMarkdown } from './markdown';

const UNREADABLE: [UnreadKind, string][] = [
  ['picture', 'img, svg, canvas'],
  ['frame', 'iframe, frame'],
  ['object', 'object, embed'],
  ['recording', 'video, audio'],
];
const ICON_PIXELS = 48;

function isDecoration(element: DomElement): boolean {
  const size = parseInt(element.getAttribute('width') ?? '');
  return size <= ICON_PIXELS || element.getAttribute('aria-hidden') === 'true';
}

export function htmlText(html: string, unread: Unread): string {
  const document = parseDocument(html);
  for (const element of document.querySelectorAll('nav, [hidden]')) element.remove();
  for (const [kind, selector] of UNREADABLE)
    unread.add(kind, document.querySelectorAll(selector).filter((each) => !isDecoration(each)).length);
  // A table may say yes and no with nothing but icons.
  for (const image of document.querySelectorAll('img'))
    image.replaceWith(pictureText(image.getAttribute('alt')));
  showAsSeen(document);
  for (const link of document.querySelectorAll('a[href]')) link.removeAttribute('href');
  return toMarkdown(document, document.body, { escapes: false });
}

export function readHtml(bytes: Buffer, unread: Unread): Section[] {
  return [{ text: htmlText(textOfFile(bytes, sniffEncoding(bytes, { defaultEncoding: 'UTF-8' })), unread) }];
}
