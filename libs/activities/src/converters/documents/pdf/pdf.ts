import { unreadable } from '@forge/clients';
import { asProse, requireTextWithinLimit, type Section } from '@forge/domain';
import { markdownTable } from '../table';
import { numbered, type Unread } from '../unread';
import { continueTables, mendWords } from './across-pages';
import { inReadingOrder, PROSE_CHARS } from './aligned-tables';
import { annotationsOf, withEntries } from './annotations';
import { drawnBoxes } from './drawn-boxes';
import { glyphsOf, turnedBox, UNKNOWN } from './glyphs';
import { graphicsOf } from './graphics';
import { readRules, withoutOverprint } from './ink';
import { layOut } from './layout';
import type { Block, Box, Line } from './page';
import { explainCrash, Pdfium } from './pdfium';

/** A line is a heading when its letters are this much larger than most of the document's. */
const HEADING_SIZE = 1.15;
const HEADING_CHARS = 120;
/** Lines further apart than this, in heights of a letter, are in different paragraphs. */
const PARAGRAPH_GAP = 1.7;
/** A scan can have a number or a stamp typed on each page. */
const BARE_PAGE_CHARS = 20;
/** Of the page. A smaller picture is a logo or an icon. */
const PICTURE_SHARE = 0.02;
const DRAWING_CURVES = 300;
const XFA_FORM = 2;

/** Why a page, or a part of it, is not read. */
const FAULTS = {
  picture: ['is a picture, and is not read', 'are pictures, and are not read'],
  font: ['has characters that its font does not name', 'have characters that their fonts do not name'],
  damaged: ['is damaged, and is not read', 'are damaged, and are not read'],
};

interface Page {
  blocks: Block[];
  comments: string[];
  /** How many there are of each size. */
  letters?: Map<number, number>;
  hasCovered?: boolean;
  fault?: keyof typeof FAULTS;
}

const areaOf = ({ left, bottom, right, top }: Box): number => (right - left) * (top - bottom);

function readPage(pdfium: Pdfium, page: number, form: number, unread: Unread): Page {
  pdfium.api.FPDF_GetPageBoundingBox(page, pdfium.out);
  const bounds = pdfium.box();
  const { rules, pictures, curves, figures, isCovered } = graphicsOf(pdfium, page);
  const { byAngle, hasCovered } = glyphsOf(pdfium, page, bounds, isCovered);
  const layers = [...byAngle].sort(([, a], [, b]) => b.length - a.length);
  const { entries, struck, comments, stamps } = annotationsOf(pdfium, page, form);

  const all = layers.flatMap(([, glyphs]) => glyphs);
  const unknown = all.filter(({ text }) => text === UNKNOWN).length;
  // A page of nothing else would only be noise.
  const legible = unknown > 0.8 * all.length ? [] : layers;
  const blocks = (legible.length > 0 ? legible : [[0, []] as const]).flatMap(([angle, drawn], at) => {
    const turn = (box: Box): Box => turnedBox(box, angle);
    const printed = { glyphs: withoutOverprint([...drawn]), rules: angle % 90 === 0 ? rules.map(turn) : [] };
    const layer = readRules(printed, struck.map(turn));
    const filled = at === 0 ? entries.map(({ text, box }) => ({ text, box: turn(box) })) : [];
    const ticks =
      at === 0
        ? drawnBoxes(
            figures.map((each) => ({ ...each, box: turn(each.box) })),
            layer.glyphs,
            filled,
          )
        : [];
    const laidOut = layOut({ ...layer, glyphs: withEntries(layer.glyphs, [...filled, ...ticks]) });
    // A watermark is large, and heads nothing.
    return at === 0
      ? laidOut
      : laidOut.map((block) => (block.kind === 'line' ? { ...block, isAside: true } : block));
  });
  const letters = new Map<number, number>();
  for (const { size } of all) letters.set(Math.round(size), (letters.get(Math.round(size)) ?? 0) + 1);
  const read = { blocks, comments, letters, hasCovered };

  const covered = pictures.reduce((sum, box) => sum + areaOf(box), 0) / areaOf(bounds);
  const isDrawn = curves >= DRAWING_CURVES;
  const isBare = all.length < BARE_PAGE_CHARS && entries.length === 0;
  if (isBare && (covered > 0.3 || isDrawn || (all.length === 0 && pictures.length + curves > 0)))
    return { ...read, fault: 'picture' };
  const large = pictures.filter((box) => areaOf(box) > PICTURE_SHARE * areaOf(bounds)).length;
  unread.add('picture', Math.max(large, isDrawn || covered > 0.3 ? 1 : 0) + stamps);
  const hasUnknown = textOfPage({ blocks }).includes(UNKNOWN) || (unknown > 0 && legible.length === 0);
  return { ...read, fault: hasUnknown ? 'font' : undefined };
}

async function readPages(bytes: Buffer, unread: Unread): Promise<Page[]> {
  const pdfium = await Pdfium.load();
  const { api } = pdfium;
  const document = pdfium.open(bytes);
  if (api.FPDF_GetFormType(document) === XFA_FORM)
    unread.say('Its form is of a kind (XFA) that is not read. Print it to a new PDF.');
  unread.add('object', api.FPDFDoc_GetAttachmentCount(document));
  const form = api.PDFiumExt_InitFormFillEnvironment(document, api.PDFiumExt_OpenFormFillInfo());
  let size = 0;
  return Array.from({ length: api.FPDF_GetPageCount(document) }, (_, index) => {
    const handle = api.FPDF_LoadPage(document, index);
    if (!handle) return { blocks: [], comments: [], fault: 'damaged' };
    unread.page = index + 1;
    const page = readPage(pdfium, handle, form, unread);
    api.FPDF_ClosePage(handle);
    requireTextWithinLimit((size += textOfPage(page).length));
    return page;
  });
}

function textOfPage({ blocks }: Pick<Page, 'blocks'>): string {
  const texts = blocks.flatMap((block) => (block.kind === 'line' ? block : block.grid.flat()));
  return texts.map((each) => each?.text).join('');
}

/** The sizes of headings, largest first. */
function headingSizes(pages: Page[]): number[] {
  const lines = pages
    .flatMap(({ blocks }) => blocks.filter((block) => block.kind === 'line'))
    .filter(({ isAside }) => !isAside);
  const commonest = (counts: [size: number, letters: number][]): number => {
    const sums = new Map<number, number>();
    for (const [size, letters] of counts) sums.set(size, (sums.get(size) ?? 0) + letters);
    return [...sums].sort((a, b) => b[1] - a[1])[0]?.[0] ?? 0;
  };
  // Tables are often set smaller than prose, and count only where there is none.
  const usual = commonest(
    lines.some(({ text }) => text.length > PROSE_CHARS * 2 || text.endsWith('.'))
      ? lines.map(({ size, text }) => [size, text.length])
      : pages.flatMap(({ letters = [] }) => [...letters]),
  );
  return [...new Set(lines.map(({ size }) => size))]
    .filter((size) => size > usual * HEADING_SIZE)
    .sort((a, b) => b - a);
}

function markdownOf({ blocks, comments }: Page, sizes: number[]): string {
  const levelOf = ({ text, size, isAside }: Line): number =>
    isAside || text.length > HEADING_CHARS || !/\p{L}/u.test(text) ? 0 : Math.min(sizes.indexOf(size) + 1, 6);
  const parts = blocks.map((block, at) => {
    if (block.kind === 'table') return `\n\n${markdownTable(inReadingOrder(block.grid))}`;
    const before = blocks[at - 1];
    const level = levelOf(block);
    const goesOn = before?.kind === 'line' && Math.abs(before.y - block.y) <= PARAGRAPH_GAP * block.size;
    if (level === 0) return block.text && `${goesOn ? '\n' : '\n\n'}${asProse(block.text)}`;
    // A long heading goes on in the next line.
    return goesOn && levelOf(before) === level ? ` ${block.text}` : `\n\n${'#'.repeat(level)} ${block.text}`;
  });
  return parts.join('') + comments.map((text) => `\n\n[Comment: ${text}]`).join('');
}

/** A section for each page. A PDF marks no headings, so they are told by their size. */
export async function readPdf(bytes: Buffer, unread: Unread): Promise<Section[]> {
  const pages = await readPages(bytes, unread).catch((error: unknown) => {
    throw explainCrash(error);
  });
  const numbersOf = (fault: string): number[] =>
    pages.flatMap((page, at) => (page.fault === fault ? at + 1 : []));
  const hasText = pages.some(({ fault, blocks }) => fault !== 'picture' && blocks.length > 0);
  if (!hasText && numbersOf('picture').length > 0)
    throw unreadable('It has no text, and is probably a scan. Run it through text recognition (OCR) first.');
  for (const [fault, [one, many]] of Object.entries(FAULTS)) {
    const numbers = numbersOf(fault);
    if (numbers.length > 0) unread.say(`${numbered('page', numbers)} ${numbers.length > 1 ? many : one}.`);
  }
  const covered = pages.flatMap(({ hasCovered }, at) => (hasCovered ? at + 1 : []));
  if (covered.length > 0)
    unread.say(`Text that is painted over is left out, on ${numbered('page', covered)}.`);

  const blocks = pages.map((page) => page.blocks);
  const aliases = mendWords(blocks);
  continueTables(blocks);
  const sizes = headingSizes(pages);
  return pages.map((page, at) => ({ page: at + 1, text: markdownOf(page, sizes), aliases }));
}
