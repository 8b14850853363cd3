import { child, childrenOf, isOn, valueOf, type XmlElement } from '@forge/clients';
import { fraction, matrix, root, scripted, tidyEquation } from '../math';

function linear(element: XmlElement | undefined): string {
  if (!element || element.name.endsWith('Pr') || element.name === 'del') return '';
  const { name } = element;
  const part = (partName: string): string => linear(child(element, partName));
  const setting = (key: string): string | undefined => valueOf(element, `${name}Pr`, key);
  const items = (parent: XmlElement): string[] => childrenOf(parent, 'e').map(linear);
  switch (name) {
    case 't':
      return element.text;
    case 'f':
      return setting('type') === 'noBar'
        ? matrix([[part('num')], [part('den')]])
        : fraction(part('num'), part('den'));
    case 'sSub':
    case 'sSup':
    case 'sSubSup':
      return scripted(part('e'), part('sub'), part('sup'));
    case 'sPre':
      return ` ${scripted('', part('sub'), part('sup'))}${part('e')}`;
    case 'limLow':
      return scripted(part('e'), part('lim'), '');
    case 'limUpp':
      return scripted(part('e'), '', part('lim'));
    case 'nary':
      return scripted(setting('chr') ?? '∫', part('sub'), part('sup')) + part('e');
    case 'rad':
      return root(part('e'), part('deg'));
    case 'd':
      return `${setting('begChr') ?? '('}${items(element).join(setting('sepChr') ?? '|')}${setting('endChr') ?? ')'}`;
    case 'func':
      return `${part('fName')} ${part('e')} `;
    case 'acc':
      return part('e') + (setting('chr') ?? '\u0302');
    case 'bar':
      return `${part('e')}\u0305`;
    case 'm':
      return matrix(childrenOf(element, 'mr').map(items));
    case 'eqArr':
      return items(element).join('; ');
    default: {
      const text = element.children.map(linear).join('');
      return childrenOf(element, 'rPr').some((look) => isOn(child(look, 'strike'))) ? `~~${text}~~` : text;
    }
  }
}

/** An `oMath` element. */
export function equationText(element: XmlElement): string {
  return tidyEquation(linear(element));
}
