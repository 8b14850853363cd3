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

const TITLE_CHARS = 120;

function placeholderOf(shape: XmlElement): string {
  return child(shape, 'nvSpPr', 'nvPr', 'ph')?.attributes.type ?? '';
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

function slideText(slide: XmlElement, number: number, source: Source): string {
  const shapes = childrenOf(child(slide, 'cSld', 'spTree')).filter(
    (shape) => placeholderOf(shape) !== 'sldNum',
  );
  const titleShape = shapes.find((shape) => /^(title|ctrTitle)$/.test(placeholderOf(shape)));
  const title = inOneLine(bodyText(child(titleShape, 'txBody')));
  const isHeading = title !== '' && title.length <= TITLE_CHARS;
  const blocks = [
    ...shapes.flatMap((shape) => (isHeading && shape === titleShape ? [] : drawingBlocks(shape, source))),
    ...notesOf(source),
  ].filter(Boolean);
  if (!isHeading && blocks.length === 0) return '';
  return [`# ${isHeading ? title : `Slide ${number}`}`, ...blocks].join('\n\n');
}

/** A section for each slide, under its title. Its number is the section's page. */
export async function readPptx(bytes: Buffer, unread: Unread): Promise<Section[]> {
  const file = await OfficeFile.open(bytes, 'PPTX', LIMITS.documentTextBytes);
  const hidden: number[] = [];
  const sections = childrenOf(child(file.read(file.main), 'sldIdLst')).flatMap(({ attributes }, at) => {
    const page = (unread.page = at + 1);
    const path = file.target(file.main, attributes.relationship) ?? '';
    const slide = file.read(path);
    if (!slide) throw unreadable(`Its slide ${page} is missing from the file.`);
    if (isOn(slide.attributes.show ?? '1'))
      return { page, text: slideText(slide, page, { file, path, unread }) };
    hidden.push(page);
    return [];
  });
  if (hidden.length > 0) unread.say(`What is hidden is left out: ${numbered('slide', hidden)}.`);
  return sections;
}
