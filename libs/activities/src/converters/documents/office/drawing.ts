import { child, childrenOf, descendants, isOn, type OfficeFile, type XmlElement } from '@forge/clients';
import { asProse, shownIn, type Span, textOfSpans } from '@forge/domain';
import { numeral, type NumeralStyle } from '../numerals';
import { type Grid, inOneLine, markdownTable } from '../table';
import { pictureText, type Unread } from '../unread';
import { chartText } from './chart';
import { equationText } from './equation';

/** The part of a file that is being read. */
export interface Source {
  file: OfficeFile;
  path: string;
  unread: Unread;
  /** Those that a slide's shape inherits, nearest first. */
  listStyles?: XmlElement[];
}

const NUMERALS: Record<string, NumeralStyle> = { alphaLc: 'a', alphaUc: 'A', romanLc: 'i', romanUc: 'I' };
const BULLETS = new Set(['buNone', 'buChar', 'buBlip', 'buAutoNum']);
const MAX_LEVEL = 8;

function spansOf(element: XmlElement): Span[] {
  if (element.name === 'br') return [{ text: '\n' }];
  if (element.name === 'oMath') return [{ text: equationText(element) }];
  if (element.name !== 'r' && element.name !== 'fld') return element.children.flatMap(spansOf);
  const look = child(element, 'rPr');
  const { strike = 'noStrike', baseline = '0' } = look?.attributes ?? {};
  const rise = parseFloat(baseline);
  const text = shownIn(child(look, 'latin')?.attributes.typeface, child(element, 't')?.text ?? '');
  return [
    {
      text: text.replace(/[\uf000-\uf0ff]/g, (sign) =>
        shownIn(child(look, 'sym')?.attributes.typeface, sign),
      ),
      struck: strike !== 'noStrike',
      script: rise > 0 ? 'super' : rise < 0 ? 'sub' : undefined,
    },
  ];
}

/** The paragraphs of a shape or a cell, a line for each, with the numbers that they show. */
export function bodyText(body: XmlElement | undefined, listStyles: XmlElement[] = []): string {
  const counts: number[] = [];
  const lines = childrenOf(body, 'p').flatMap((paragraph) => {
    const text = textOfSpans(spansOf(paragraph)).trim();
    if (!text) return [];
    const settings = child(paragraph, 'pPr');
    const level = Math.min(Math.abs(Math.trunc(Number(settings?.attributes.lvl))) || 0, MAX_LEVEL);
    const inherited = [child(body, 'lstStyle'), ...listStyles].map((style) =>
      child(style, `lvl${level + 1}pPr`),
    );
    const bulleted = [settings, ...inherited].find((each) =>
      childrenOf(each).some(({ name }) => BULLETS.has(name)),
    );
    const numbering = child(bulleted, 'buAutoNum');
    counts.length = numbering ? level + 1 : level;
    const indent = '  '.repeat(level);
    if (!numbering) {
      const bullet = child(bulleted, 'buChar')?.attributes.char ?? '';
      const sign = shownIn(child(bulleted, 'buFont')?.attributes.typeface, bullet);
      return `${indent}${/^[☒☑✓✗]$/.test(sign) ? `${sign} ` : ''}${text}`;
    }
    const { type = '', startAt = '1' } = numbering.attributes;
    const count = (counts[level] = (counts[level] ?? Number(startAt) - 1) + 1);
    const number = numeral(count, NUMERALS[type.slice(0, 7)] ?? '1');
    const label = type.endsWith('ParenBoth') ? `(${number})` : number + (type.endsWith('ParenR') ? ')' : '.');
    return `${indent}${label} ${text}`;
  });
  return asProse(lines.join('\n'));
}

function tableText(table: XmlElement): string {
  const grid: Grid = [];
  for (const row of childrenOf(table, 'tr')) {
    const cells: Grid[number] = [];
    for (const cell of childrenOf(row, 'tc')) {
      if (isOn(cell.attributes.hMerge)) cells.push(cells.at(-1));
      else if (isOn(cell.attributes.vMerge)) cells.push(grid.at(-1)?.[cells.length]);
      else cells.push({ text: bodyText(child(cell, 'txBody')).replaceAll('\n', '\n\n') });
    }
    grid.push(cells);
  }
  return markdownTable(grid);
}

function diagramText(data: XmlElement | undefined): string {
  const points = childrenOf(child(data, 'ptLst'));
  const texts = new Map(
    points.map((point) => [point.attributes.modelId, inOneLine(bodyText(child(point, 't')))]),
  );
  const parents = new Map(
    childrenOf(child(data, 'cxnLst'))
      .filter(({ attributes: { type = 'parOf' } }) => type === 'parOf')
      .map(({ attributes }) => [attributes.destId, texts.get(attributes.srcId)]),
  );
  return [...texts]
    .filter(([, text]) => text)
    .map(([id, text]) => `- ${[parents.get(id), text].filter(Boolean).join(' › ')}`)
    .join('\n');
}

/** The text of the shapes, tables, charts and diagrams in an element, which all three kinds of file draw alike. */
export function drawingBlocks(element: XmlElement, source: Source): string[] {
  const { file, path, unread } = source;
  const { name, attributes } = element;
  const properties = child(
    element.children.find((each) => /^nv\w+Pr$/.test(each.name)),
    'cNvPr',
  );
  if (isOn(properties?.attributes.hidden)) return [];
  switch (name) {
    case 'txBody':
      return [bodyText(element, source.listStyles)];
    case 'tbl':
      return [tableText(element)];
    case 'chart': {
      const text = chartText(file.read(file.target(path, attributes.relationship)), bodyText);
      if (!text) unread.add('chart');
      return [text];
    }
    case 'relIds':
      return [diagramText(file.read(file.target(path, attributes.dm)))];
    case 'pic':
      unread.add(descendants(element, 'videoFile', 'audioFile').length > 0 ? 'recording' : 'picture');
      return [pictureText(properties?.attributes.descr)];
    case 'oleObj':
      unread.add('object');
      return [];
    case 'imagedata':
    case 'contentPart':
      unread.add('picture');
      return [];
    // Word's watermarks and bent text.
    case 'textpath':
      return [attributes.string ?? ''];
    // Word's text boxes hold Word's own paragraphs.
    case 'txbxContent':
      return [];
    default:
      if (name === 'blipFill') unread.add('picture');
      return element.children.flatMap((each) => drawingBlocks(each, source)).filter(Boolean);
  }
}
