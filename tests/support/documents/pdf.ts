import { PDFDocument, PDFName, PDFString } from 'pdf-lib';

// PDFs from their drawing operators, so that a test says exactly what is where.

/** The font `R` draws these for the codes from 0x41 on. The last is a ligature. */
const FOREIGN = [...'אבגדהוזחילםמסעקרשכسامي\u00ad', 'لا'];

export const text = (words: string, x: number, y: number, size = 12) =>
  `BT /F ${size} Tf ${x} ${y} Td (${words.replace(/[()\\]/g, '\\$&')}) Tj ET\n`;
export const line = (x1: number, y1: number, x2: number, y2: number) => `${x1} ${y1} m ${x2} ${y2} l S\n`;
export const box = (x: number, y: number, width: number, height: number, paint = 'S') =>
  `q ${x} ${y} ${width} ${height} re ${paint} Q\n`;
export const picture = (width = 595, height = 842) => `q ${width} 0 0 ${height} 0 0 cm /Picture Do Q\n`;
/** In Shift JIS, as hexadecimal. The font is not embedded, and has no table of its own to Unicode. */
export const japanese = (codes: string, font: 'J' | 'V' = 'J') =>
  `BT /${font} 12 Tf 300 700 Td <${codes}> Tj ET\n`;
/** Glyphs by number, in a font that does not say which characters they are. */
export const unnamed = (codes: string) => `BT /U 12 Tf 72 500 Td <${codes}> Tj ET\n`;

/** `seen` is the line from left to right. */
export function rightToLeft(seen: string[], y: number): string {
  const codes = seen.map((letter) =>
    FOREIGN.includes(letter) ? 0x41 + FOREIGN.indexOf(letter) : letter.charCodeAt(0),
  );
  return `BT /R 12 Tf 72 ${y} Td <${Buffer.from(codes).toString('hex')}> Tj ET\n`;
}

/** Digits in a font whose own glyphs are small and raised (`^`) or lowered (`_`), on the line's baseline. */
export const smallDigit = (place: '^' | '_', x: number, y: number) =>
  `BT /S 12 Tf ${x} ${y} Td (${place}) Tj ET\n`;

/** A table that is drawn cell by cell, as programs do. `\n` starts a cell's next line. `align` is 0 for the top, 1 for the bottom. */
export function wrapped(cells: string[][], xs: number[], align: number, padding = 6): string {
  let top = 760;
  const drawn = cells.flatMap((row) => {
    const lines = row.map((cell) => cell.split('\n'));
    const height = Math.max(...lines.map(({ length }) => length));
    const start = top;
    top -= 14 * height + padding;
    return lines.flatMap((cell, column) =>
      cell.map(
        (words, at) => words && text(words, xs[column]!, start - 14 * (at + align * (height - cell.length))),
      ),
    );
  });
  return drawn.join('');
}

export const rows = (cells: string[][], xs: number[], top = 760, step = 20) =>
  cells
    .flatMap((row, at) => row.map((cell, column) => (cell ? text(cell, xs[column]!, top - step * at) : '')))
    .join('');

export interface TestPage {
  content: string;
  /** A value that starts with `/` is a name. */
  annotations?: Record<string, string | number | number[]>[];
}

export async function pdf(...pages: (string | TestPage)[]): Promise<Buffer> {
  const document = await PDFDocument.create();
  const { context } = document;
  const add = (object: object) => context.register(context.obj(object as never));
  const hex = (letters: string) => Buffer.from(letters, 'utf16le').swap16().toString('hex');
  const mappings = FOREIGN.map((letters, at) => `<${(0x41 + at).toString(16)}> <${hex(letters)}>`);
  const helvetica = { Type: 'Font', Subtype: 'Type1', BaseFont: 'Helvetica', Encoding: 'WinAnsiEncoding' };
  const composite = (Encoding: string, ordering: string) => {
    const BaseFont = 'HeiseiMin-W3';
    const FontDescriptor = add({
      Type: 'FontDescriptor',
      FontName: BaseFont,
      Flags: 6,
      FontBBox: [0, -200, 1000, 900],
    });
    const CIDSystemInfo = {
      Registry: PDFString.of('Adobe'),
      Ordering: PDFString.of(ordering),
      Supplement: 2,
    };
    const DescendantFonts = [
      add({ Type: 'Font', Subtype: 'CIDFontType0', BaseFont, CIDSystemInfo, FontDescriptor }),
    ];
    return add({ Type: 'Font', Subtype: 'Type0', BaseFont, Encoding, DescendantFonts });
  };
  const toUnicode = (pairs: string[]) =>
    context.register(
      context.stream(
        `begincmap 1 begincodespacerange <00> <ff> endcodespacerange ${pairs.length} beginbfchar ${pairs.join(' ')} endbfchar endcmap`,
      ),
    );
  const inkAt = (bottom: number) =>
    context.register(context.stream(`400 0 40 ${bottom} 360 ${bottom + 400} d1 40 ${bottom} 320 400 re f`));
  const smallDigits = {
    ...{
      Type: 'Font',
      Subtype: 'Type3',
      FontBBox: [0, -200, 400, 800],
      FontMatrix: [0.001, 0, 0, 0.001, 0, 0],
    },
    ...{ FirstChar: 94, LastChar: 95, Widths: [400, 400], Encoding: { Differences: [94, 'six', 'two'] } },
    ToUnicode: toUnicode(['<5e> <0036>', '<5f> <0032>']),
    CharProcs: { six: inkAt(330), two: inkAt(-130) },
  };
  const image = { Subtype: 'Image', Width: 1, Height: 1, ColorSpace: 'DeviceGray', BitsPerComponent: 8 };
  const resources = add({
    Font: {
      F: add(helvetica),
      R: add({ ...helvetica, BaseFont: 'Courier', ToUnicode: toUnicode(mappings) }),
      S: add(smallDigits),
      J: composite('90ms-RKSJ-H', 'Japan1'),
      V: composite('90ms-RKSJ-V', 'Japan1'),
      U: composite('Identity-H', 'Identity'),
    },
    ExtGState: { Faint: { ca: 0.4 } },
    XObject: { Picture: context.register(context.stream('x', image)) },
  });
  const valueOf = (value: unknown) =>
    typeof value !== 'string' ? value : value.startsWith('/') ? value.slice(1) : PDFString.of(value);
  const fields = pages.flatMap((given) => {
    const { content, annotations = [] } = typeof given === 'string' ? { content: given } : given;
    const { node } = document.addPage([595, 842]);
    const added = annotations.map((entries) =>
      add(
        Object.fromEntries(
          Object.entries({ Type: '/Annot', ...entries }).map(([key, value]) => [key, valueOf(value)]),
        ),
      ),
    );
    node.set(PDFName.of('Resources'), resources);
    node.set(PDFName.of('Contents'), context.register(context.flateStream(content)));
    node.set(PDFName.of('Annots'), context.obj(added));
    return added.filter((_, at) => annotations[at]!.FT);
  });
  if (fields.length > 0) document.catalog.set(PDFName.of('AcroForm'), context.obj({ Fields: fields }));
  return Buffer.from(await document.save({ updateFieldAppearances: false }));
}
