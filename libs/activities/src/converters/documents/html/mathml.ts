import { fraction, matrix, root, scripted, tidyEquation } from '../math';
import type { DomElement } from './dom';

function linear(element: DomElement): string {
  const name = element.nodeName.toLowerCase();
  if (name === 'mtable') return matrix(element.children.map((row) => row.children.map(linear)));
  if (name.startsWith('annotation') || name === 'mphantom') return '';
  const parts = element.children.map(linear);
  const [first = '', second = '', third = ''] = parts;
  switch (name) {
    case 'mfrac':
      return parseFloat(element.getAttribute('linethickness') ?? '') === 0
        ? matrix([[first], [second]])
        : fraction(first, second);
    case 'msup':
    case 'mover':
      return scripted(first, '', second);
    case 'msub':
    case 'munder':
    case 'msubsup':
    case 'munderover':
      return scripted(first, second, third);
    case 'msqrt':
      return root(parts.join(''), '');
    case 'mroot':
      return root(first, second);
    case 'mfenced':
      return `${element.getAttribute('open') ?? '('}${parts.join(', ')}${element.getAttribute('close') ?? ')'}`;
    case 'mspace':
      return ' ';
    case 'mtext':
      return ` ${element.textContent} `;
    default:
      return parts.length > 0 ? parts.join('') : element.textContent.trim();
  }
}

/** A `math` element. */
export function mathText(element: DomElement): string {
  return tidyEquation(linear(element));
}
