import { shownIn } from '@forge/domain';
import { UNSPACED } from '../table';
import type { Box, Glyph } from './page';
import type { Pdfium } from './pdfium';

export const RIGHT_TO_LEFT = /[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;
/** What stands for a character that its font draws without saying which it is. */
export const UNKNOWN = '\ufffd';

/** PDFium's code for a hyphen at the end of a line. */
const BREAK_HYPHEN = 2;
const LIGATURES = /[\ufb00-\ufdff\ufe70-\ufefc\u2e80-\u2fdf]/;
/** In heights of a letter. */
const RISE = { super: 0.33, sub: -0.12 };
const SCRIPT_SIZE = 0.65;
const LAM_ALEF = /^\u0644[\u0622\u0623\u0625\u0627]$/;

/** A glyph as the page has it, before it is turned. */
interface Drawn {
  text: string;
  x: number;
  y: number;
  box: Box;
  size: number;
  /** In degrees, anticlockwise. */
  angle: number;
  spaced: boolean;
  /** Its font does not say which character it is, so this is only its code. */
  guessed: boolean;
  /** The handle of the page's object that it is part of. */
  object: number;
}

function turned(x: number, y: number, angle: number): [x: number, y: number] {
  if (angle === 0) return [x, y];
  const [cos, sin] = [Math.cos((angle * Math.PI) / 180), Math.sin((angle * Math.PI) / 180)];
  return [x * cos + y * sin, y * cos - x * sin];
}

export function turnedBox(box: Box, angle: number): Box {
  if (angle === 0) return box;
  const corners = [box.left, box.right].flatMap((x) => [box.bottom, box.top].map((y) => turned(x, y, angle)));
  const [xs, ys] = [corners.map(([x]) => x), corners.map(([, y]) => y)];
  return { left: Math.min(...xs), bottom: Math.min(...ys), right: Math.max(...xs), top: Math.max(...ys) };
}

function lookOf(
  pdfium: Pdfium,
  text: number,
  index: number,
): Pick<Drawn, 'size' | 'angle'> & { font: string } {
  const { api, out } = pdfium;
  const fontSize = api.FPDFText_GetFontSize(text, index);
  api.FPDFText_GetMatrix(text, index, out);
  const [a = 1, b = 0, c = 0, d = 1] = [0, 1, 2, 3].map((at) => pdfium.float(at) * fontSize);
  const degrees = (Math.atan2(b, a) * 180) / Math.PI;
  // The lines of a recognised scan lean a little.
  const angle = (Math.round(degrees / 15) * 15 + 360) % 360;
  const size = Math.abs(a * d - b * c) / (Math.hypot(a, b) || 1);
  return {
    size,
    angle,
    font: pdfium.name((buffer, length) => api.FPDFText_GetFontInfo(text, index, buffer, length, 0)),
  };
}

/** A font may have small raised and lowered digits of its own, which differ from the others only in their ink. */
function riseOf({ bottom, top }: Box, y: number, size: number, isDigit: boolean): number {
  const [low, high] = [(bottom - y) / size, (top - y) / size];
  if (!isDigit) return low > 0.42 && high < 1 ? RISE.super : 0;
  if (high - low < 0.25 || high - low > 0.55) return 0;
  return low > 0.2 ? RISE.super : low < -0.04 && high < 0.38 ? RISE.sub : 0;
}

function drawnOn(pdfium: Pdfium, page: number): Drawn[] {
  const { api, out } = pdfium;
  const handle = api.FPDFText_LoadPage(page);
  const drawn: Drawn[] = [];
  let [object, look, spaced] = [-1, { size: 0, angle: 0, font: '' }, false];
  for (let index = 0, count = api.FPDFText_CountChars(handle); index < count; index++) {
    const code = api.FPDFText_GetUnicode(handle, index);
    const guessed = api.FPDFText_HasUnicodeMapError(handle, index) === 1;
    let text =
      code === BREAK_HYPHEN && !guessed ? '-' : String.fromCodePoint(code <= 0x10ffff ? code : 0xfffd);
    if (/\s/.test(text)) {
      spaced ||= text !== '\r' && text !== '\n';
      continue;
    }
    if (object !== (object = api.FPDFText_GetTextObject(handle, index))) look = lookOf(pdfium, handle, index);
    if (code >> 8 === 0xf0 || /^wingdings/i.test(look.font)) text = shownIn(look.font, text);
    if (LIGATURES.test(text)) text = text.normalize('NFKC');
    api.FPDFText_GetCharOrigin(handle, index, out, out + 8);
    const [x, y] = [pdfium.double(0), pdfium.double(1)];
    api.FPDFText_GetLooseCharBox(handle, index, out);
    const box = pdfium.box();
    // A font of bitmaps has a size of its own making.
    const size = look.size < 2 && box.right - box.left > 2 * look.size ? 10 : look.size;
    const mayRise = look.angle === 0 && /^[\d−-]$/.test(text);
    if (mayRise) api.FPDFText_GetCharBox(handle, index, out, out + 8, out + 16, out + 24);
    const rise = mayRise
      ? riseOf({ ...box, bottom: pdfium.double(2), top: pdfium.double(3) }, y, size, /\d/.test(text))
      : 0;
    drawn.push({
      text,
      x,
      y: y + rise * size,
      box,
      size: rise ? SCRIPT_SIZE * size : size,
      object,
      angle: look.angle,
      spaced,
      guessed: guessed && text.charCodeAt(0) === code,
    });
    spaced = false;
  }
  api.FPDFText_ClosePage(handle);
  return drawn;
}

/** Old fonts that name no characters mostly number them as ASCII does. Others give noise. */
function dropGuesses(drawn: Drawn[]): void {
  const guesses = drawn.filter(({ guessed }) => guessed);
  const share = (pattern: RegExp): number =>
    guesses.filter(({ text }) => pattern.test(text)).length / guesses.length;
  const isProse = share(/[a-z]/) > 0.5 && share(/[aeiou]/) > 0.18;
  for (const glyph of drawn)
    if ((glyph.guessed && !isProse) || /[\p{Cc}\p{Co}\ufffe]/u.test(glyph.text)) glyph.text = UNKNOWN;
}

/** Chinese and Japanese that run down the page have upright letters, which only their places give away. */
function turnColumns(drawn: Drawn[]): void {
  const isBelow = (above: Drawn | undefined, glyph: Drawn | undefined): boolean =>
    above !== undefined &&
    glyph !== undefined &&
    Math.abs(above.x - glyph.x) < 0.3 * glyph.size &&
    Math.abs((above.y - glyph.y) / glyph.size - 1) < 0.15;
  const steps = drawn.filter(
    (glyph, at) => UNSPACED.test(glyph.text) && isBelow(drawn[at - 1], glyph),
  ).length;
  if (steps < 3) return;
  const inColumn = drawn.filter(
    (glyph, at) => isBelow(drawn[at - 1], glyph) || isBelow(glyph, drawn[at + 1]),
  );
  for (const glyph of inColumn) {
    const { x, y, size } = glyph;
    Object.assign(glyph, { angle: 270, box: { left: x, right: x + size, top: y, bottom: y - size } });
  }
}

/** PDFium gives a ligature as several characters in one place, and from right to left, backwards. */
function inLigature(earlier: string, text: string): string {
  const backwards = RIGHT_TO_LEFT.test(text) && !/\p{M}/u.test(text) && !LAM_ALEF.test(earlier + text);
  return backwards ? text + earlier : earlier + text;
}

/** A page's glyphs by the angle at which they run, without those that lie outside it or are painted over. */
export function glyphsOf(
  pdfium: Pdfium,
  page: number,
  bounds: Box,
  isCovered: (object: number, ink: Box) => boolean,
): { byAngle: Map<number, Glyph[]>; hasCovered: boolean } {
  const inside = drawnOn(pdfium, page).filter(
    ({ box }) =>
      box.right >= bounds.left &&
      box.left <= bounds.right &&
      box.top >= bounds.bottom &&
      box.bottom <= bounds.top,
  );
  const drawn = inside.filter(({ object, box: { left, right }, y, size, angle, spaced }, at) => {
    const margin = 0.2 * (right - left);
    const ink = { left: left + margin, right: right - margin, bottom: y + 0.1 * size, top: y + 0.6 * size };
    if (angle !== 0 || !isCovered(object, ink)) return true;
    const next = inside[at + 1];
    if (next) next.spaced ||= spaced;
    return false;
  });
  dropGuesses(drawn);
  turnColumns(drawn);
  const byAngle = new Map<number, Glyph[]>();
  for (const { text, size, angle, spaced, box, ...origin } of drawn) {
    const glyphs = byAngle.get(angle) ?? [];
    byAngle.set(angle, glyphs);
    const [x, y] = turned(origin.x, origin.y, angle);
    const end = Math.max(turnedBox(box, angle).right, x);
    const last = glyphs.at(-1);
    if (last && Math.abs(last.x - x) < 0.001 && Math.abs(last.y - y) < 0.001) {
      last.text = inLigature(last.text, spaced ? ` ${text}` : text);
      last.end = Math.max(last.end, end);
    } else glyphs.push({ text, x, end, y, size, spaced });
  }
  return { byAngle, hasCovered: drawn.length < inside.length };
}
