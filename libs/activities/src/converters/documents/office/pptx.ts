import {
  child,
  childrenOf,
  descendants,
  isOn,
  OfficeFile,
  unreadable,
  type XmlElement,
} from '@forge/clients';
import { LIMITS, type Section } from '@forge/domain';
import { inOneLine } from '../table';
import { numbered, type Unread } from '../unread';
import { bodyText, drawingBlocks, type Source } from './drawing';
import { type Frame, inReadingOrder } from './slide-order';

const TITLE_CHARS = 120;

/** The placeholders of a slide's layout, and those of its master. */
type Patterns = [layout: XmlElement[], master: XmlElement[]];

const shapesOf = (slide: XmlElement | undefined): XmlElement[] => childrenOf(child(slide, 'cSld', 'spTree'));
const slotOf = (shape: XmlElement): XmlElement | undefined => child(shape.children[0], 'nvPr', 'ph');
const placeholderOf = (shape: XmlElement): string => slotOf(shape)?.attributes.type ?? '';

/** The shape, and the placeholders from which it inherits. */
function lineageOf(shape: XmlElement, [layout, master]: Patterns): XmlElement[] {
  const slot = slotOf(shape);
  if (!slot) return [shape];
  const pattern = layout.find((each) => slotOf(each) && slotOf(each)?.attributes.idx === slot.attributes.idx);
  const type = placeholderOf(pattern ?? shape) || 'body';
  return [shape, pattern, master.find((each) => placeholderOf(each) === type)].filter(
    (each) => each !== undefined,
  );
}

function frameOf(shape: XmlElement): Frame | undefined {
  const place = child(shape, 'spPr', 'xfrm') ?? child(shape, 'grpSpPr', 'xfrm') ?? child(shape, 'xfrm');
  const [corner, size] = [child(place, 'off')?.attributes, child(place, 'ext')?.attributes];
  const [x, y, width, height] = [Number(corner?.x), Number(corner?.y), Number(size?.cx), Number(size?.cy)];
  return width >= 0 && height >= 0 && !Number.isNaN(x + y)
    ? { x: [x, x + width], y: [y, y + height] }
    : undefined;
}

function shapeBlocks(shapes: XmlElement[], patterns: Patterns, source: Source): string[] {
  return inReadingOrder(
    shapes.map((shape) => {
      const lineage = lineageOf(shape, patterns);
      const isShown = !isOn(child(shape.children[0], 'cNvPr')?.attributes.hidden);
      const listStyles = lineage.slice(1).flatMap((each) => child(each, 'txBody', 'lstStyle') ?? []);
      const blocks =
        shape.name === 'grpSp' && isShown
          ? shapeBlocks(shape.children, patterns, source)
          : drawingBlocks(shape, { ...source, listStyles });
      return { blocks: blocks.filter(Boolean), frame: lineage.map(frameOf).find(Boolean) };
    }),
  );
}

function notesOf({ file, path }: Source): string[] {
  const spoken = descendants(file.read(file.linked(path, 'notesSlide')[0]), 'sp')
    .filter((shape) => placeholderOf(shape) === 'body')
    .map((shape) => bodyText(child(shape, 'txBody')));
  const comments = file
    .linked(path, 'comments')
    .flatMap((part) => descendants(file.read(part), 'text', 'txBody'))
    .map((comment) => inOneLine(comment.name === 'text' ? comment.text : bodyText(comment)));
  return [
    ...spoken.filter(Boolean).map((text) => `Speaker's notes: ${text}`),
    ...comments.filter(Boolean).map((text) => `[Comment: ${text}]`),
  ];
}

function slideText(slide: XmlElement, number: number, patterns: Patterns, source: Source): string {
  const shapes = shapesOf(slide).filter((shape) => placeholderOf(shape) !== 'sldNum');
  const titleShape = shapes.find((shape) => /^(title|ctrTitle)$/.test(placeholderOf(shape)));
  const title = inOneLine(bodyText(child(titleShape, 'txBody')));
  const isHeading = title !== '' && title.length <= TITLE_CHARS;
  const blocks = [
    ...shapeBlocks(
      shapes.filter((shape) => !isHeading || shape !== titleShape),
      patterns,
      source,
    ),
    ...notesOf(source),
  ].filter(Boolean);
  if (!isHeading && blocks.length === 0) return '';
  return [`# ${isHeading ? title : `Slide ${number}`}`, ...blocks].join('\n\n');
}

/** A section for each slide, under its title. Its number is the section's page. */
export async function readPptx(bytes: Buffer, unread: Unread): Promise<Section[]> {
  const file = await OfficeFile.open(bytes, 'PPTX', LIMITS.documentTextBytes);
  const hidden: number[] = [];
  const known = new Map<string, XmlElement[]>();
  const shapesIn = (path: string): XmlElement[] => {
    if (!known.has(path)) known.set(path, shapesOf(file.read(path)).filter(slotOf));
    return known.get(path) ?? [];
  };
  const patternsOf = (path: string): Patterns => {
    const [layout = ''] = file.linked(path, 'slideLayout');
    return [shapesIn(layout), shapesIn(file.linked(layout, 'slideMaster')[0] ?? '')];
  };
  const sections = childrenOf(child(file.read(file.main), 'sldIdLst')).flatMap(({ attributes }, at) => {
    const page = (unread.page = at + 1);
    const path = file.target(file.main, attributes.relationship) ?? '';
    const slide = file.read(path);
    if (!slide) throw unreadable(`Its slide ${page} is missing from the file.`);
    if (isOn(slide.attributes.show ?? '1'))
      return { page, text: slideText(slide, page, patternsOf(path), { file, path, unread }) };
    hidden.push(page);
    return [];
  });
  if (hidden.length > 0) unread.say(`What is hidden is left out: ${numbered('slide', hidden)}.`);
  return sections;
}
