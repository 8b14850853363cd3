import { messageOf, type Section } from '@forge/domain';

interface Line {
  text: string;
  /** Of its smallest letters, so that a drop capital makes no heading. */
  size: number;
  y: number;
}

/** A line is a heading when its letters are this much larger than most of the document's. */
const HEADING_SIZE = 1.15;
const HEADING_CHARS = 120;
/** Lines further apart than this, in heights of a letter, are in different paragraphs. */
const PARAGRAPH_GAP = 1.7;

/** A scan can have a typed cover, and a number stamped on each page. */
const BARE_PAGE_CHARS = 20;
const SCANNED_SHARE = 0.75;

async function linesByPage(bytes: Buffer): Promise<Line[][]> {
  const { getDocumentProxy } = await import('unpdf');
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
  const pages: Line[][] = [];
  for (let number = 1; number <= pdf.numPages; number++) {
    const page = await pdf.getPage(number);
    const lines: Line[] = [];
    let line: Line | undefined;
    for (const item of (await page.getTextContent()).items) {
      if (!('str' in item)) continue;
      if (item.str.trim() !== '') {
        if (!line) lines.push((line = { text: '', size: Infinity, y: Number(item.transform[5]) }));
        line.size = Math.min(line.size, Math.round(item.height));
      }
      if (line) line.text += item.str;
      if (item.hasEOL) line = undefined;
    }
    page.cleanup();
    pages.push(lines);
  }
  return pages;
}

/** The sizes of headings, largest first. */
function headingSizes(lines: Line[]): number[] {
  const letters = new Map<number, number>();
  for (const { size, text } of lines) letters.set(size, (letters.get(size) ?? 0) + text.length);
  const [usual = 0] = [...letters].sort((a, b) => b[1] - a[1])[0] ?? [];
  return [...letters.keys()].filter((size) => size > usual * HEADING_SIZE).sort((a, b) => b - a);
}

function markdownOf(lines: Line[], sizes: number[]): string {
  const levelOf = ({ text, size }: Line): number =>
    text.length > HEADING_CHARS ? 0 : Math.min(sizes.indexOf(size) + 1, 6);
  return lines
    .map((line, at) => {
      const before = lines[at - 1];
      const apart = !before || Math.abs(before.y - line.y) > PARAGRAPH_GAP * line.size;
      const level = levelOf(line);
      // A long heading goes on in the next line.
      if (level > 0)
        return !apart && levelOf(before) === level
          ? ` ${line.text}`
          : `\n\n${'#'.repeat(level)} ${line.text}`;
      // Indented, what looks like Markdown's own marks is taken as text.
      return `${apart ? '\n\n' : '\n'}${/^(#|```|~~~|===|---)/.test(line.text) ? '    ' : ''}${line.text}`;
    })
    .join('');
}

/** A section for each page. A PDF marks no headings, so they are told by their size. */
export async function readPdf(bytes: Buffer): Promise<Section[]> {
  const pages = await linesByPage(bytes).catch((error: unknown) => {
    const locked = error instanceof Error && error.name === 'PasswordException';
    throw new Error(
      locked
        ? 'It is protected by a password. Save a copy without one.'
        : `It cannot be read as a PDF: ${messageOf(error)}`,
    );
  });
  if (pages.every((lines) => lines.length === 0))
    throw new Error('It has no text, and is probably a scan. Run it through text recognition (OCR) first.');
  const bare = pages.filter(
    (lines) => lines.map(({ text }) => text).join('').length < BARE_PAGE_CHARS,
  ).length;
  if (pages.length > 2 && bare >= SCANNED_SHARE * pages.length)
    throw new Error(
      `${bare} of its ${pages.length} pages have next to no text, so it is probably a scan. Run it through text recognition (OCR) first.`,
    );
  const sizes = headingSizes(pages.flat());
  return pages.map((lines, at) => ({ page: at + 1, text: markdownOf(lines, sizes) }));
}
