import { tickBox } from '@forge/domain';
import { inOneLine } from '../table';
import type { Box, Glyph } from './page';
import type { Pdfium } from './pdfium';

/** What people have added on top of a page. */
export interface Annotations {
  /** The values of a form, and typed text. */
  entries: { text: string; box: Box }[];
  struck: Box[];
  comments: string[];
  stamps: number;
}

const KINDS = { link: 2, typed: 3, strikeOut: 12, stamp: 13, ink: 15, popup: 16, field: 20 };
const FIELDS = { button: 1, checkBox: 2, radio: 3, comboBox: 4, listBox: 5, signature: 7 };
const HIDDEN = 2 | 32;
const PASSWORD = 1 << 13;
const ENTRY_SIZE = 10;
/** What is typed into a box to tick it. */
export const TICK = /^[xX×✓✔✗✘]$/;

function fieldText(pdfium: Pdfium, form: number, field: number): string {
  const { api } = pdfium;
  const type = api.FPDFAnnot_GetFormFieldType(form, field);
  const stored = (key: string): string =>
    pdfium.text((...buffer) => api.FPDFAnnot_GetStringValue(field, key, ...buffer));
  if (type === FIELDS.checkBox || type === FIELDS.radio) {
    const state = stored('AS') || (type === FIELDS.checkBox ? stored('V') : '');
    return tickBox(state !== '' && state !== 'Off');
  }
  if (type === FIELDS.button || type === FIELDS.signature) return '';
  if (type > 0 && api.FPDFAnnot_GetFormFieldFlags(form, field) & PASSWORD) return '';
  const options =
    type === FIELDS.comboBox || type === FIELDS.listBox ? api.FPDFAnnot_GetOptionCount(form, field) : 0;
  const chosen = Array.from({ length: options }, (_, at) => at)
    .filter((at) => api.FPDFAnnot_IsOptionSelected(form, field, at))
    .map((at) => pdfium.text((...buffer) => api.FPDFAnnot_GetOptionLabel(form, field, at, ...buffer)));
  return (
    chosen.join(', ') ||
    pdfium.text((...buffer) => api.FPDFAnnot_GetFormFieldValue(form, field, ...buffer)) ||
    stored('V')
  );
}

function quadsOf(pdfium: Pdfium, annotation: number): Box[] {
  const { api, out } = pdfium;
  return Array.from({ length: api.FPDFAnnot_CountAttachmentPoints(annotation) }, (_, at) => {
    api.FPDFAnnot_GetAttachmentPoints(annotation, at, out);
    const [xs = [], ys = []] = [0, 1].map((axis) =>
      [0, 2, 4, 6].map((corner) => pdfium.float(corner + axis)),
    );
    return { left: Math.min(...xs), bottom: Math.min(...ys), right: Math.max(...xs), top: Math.max(...ys) };
  });
}

export function annotationsOf(pdfium: Pdfium, page: number, form: number): Annotations {
  const { api, out } = pdfium;
  const found: Annotations = { entries: [], struck: [], comments: [], stamps: 0 };
  for (let index = 0, count = api.FPDFPage_GetAnnotCount(page); index < count; index++) {
    const annotation = api.FPDFPage_GetAnnot(page, index);
    const kind = api.FPDFAnnot_GetSubtype(annotation);
    if (kind !== KINDS.link && kind !== KINDS.popup && !(api.FPDFAnnot_GetFlags(annotation) & HIDDEN)) {
      const written =
        kind === KINDS.field
          ? fieldText(pdfium, form, annotation)
          : pdfium.text((...buffer) => api.FPDFAnnot_GetStringValue(annotation, 'Contents', ...buffer));
      const text = inOneLine(written.replace(/\r\n?/g, '\n'));
      api.FPDFAnnot_GetRect(annotation, out);
      const box = pdfium.box();
      if (kind === KINDS.stamp || kind === KINDS.ink) found.stamps++;
      if (kind === KINDS.strikeOut) {
        const quads = quadsOf(pdfium, annotation);
        found.struck = found.struck.concat(quads.length > 0 ? quads : box);
      }
      if (text && (kind === KINDS.field || kind === KINDS.typed)) found.entries.push({ text, box });
      else if (text) found.comments.push(text);
    }
    api.FPDFPage_CloseAnnot(annotation);
  }
  return found;
}

/** Puts each entry among the glyphs, beside the nearest one and on its line, in place of the blank that it fills. */
export function withEntries(printed: Glyph[], entries: Annotations['entries']): Glyph[] {
  if (entries.length === 0) return printed;
  const isBlank = ({ text, x, end, y }: Glyph): boolean =>
    (/^[_.…☐□○]$/.test(text) || TICK.test(text)) &&
    entries.some(({ box, text: value }) => {
      if (y <= box.bottom - 4 || y >= box.top) return false;
      const middle = (x + end) / 2;
      return TICK.test(text)
        ? value === tickBox(true) && middle > box.left && middle < box.right
        : end > box.left && x < box.right;
    });
  const glyphs = printed.filter((glyph) => !isBlank(glyph));
  const beside = new Map<Glyph | undefined, Glyph[]>();
  for (const { text, box } of entries.toSorted((a, b) => a.box.left - b.box.left)) {
    const y = Math.max((box.bottom + box.top) / 2 - ENTRY_SIZE / 3, box.top - 2 * ENTRY_SIZE);
    let [nearest, least]: [Glyph | undefined, number] = [undefined, Infinity];
    for (const glyph of glyphs) {
      const distance = Math.abs(glyph.end - box.left) + 30 * Math.abs(glyph.y - y);
      if (distance < least) [nearest, least] = [glyph, distance];
    }
    const onLine = nearest && Math.abs(nearest.y - y) < 0.8 * ENTRY_SIZE ? nearest : { y, size: ENTRY_SIZE };
    const end = Math.min(box.right, box.left + ENTRY_SIZE * (1 + text.length / 2));
    const entry = { text: `${text} `, x: box.left + 1, end, y: onLine.y, size: onLine.size, spaced: true };
    beside.set(nearest, [...(beside.get(nearest) ?? []), entry]);
  }
  return [
    ...glyphs.flatMap((glyph) => {
      const near = beside.get(glyph) ?? [];
      const isBefore = ({ x, y }: Glyph): boolean => y === glyph.y && x < glyph.x;
      return [...near.filter(isBefore), glyph, ...near.filter((entry) => !isBefore(entry))];
    }),
    ...(beside.get(undefined) ?? []),
  ];
}
