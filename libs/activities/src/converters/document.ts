import { readTable, readZip, textOfFile } from '@forge/clients';
import { chunksOf, formatLimit, LIMITS, messageOf, type Section } from '@forge/domain';
import sniffEncoding from 'html-encoding-sniffer';
import { parseDocument, UNSEEN } from './dom';
import { toMarkdown } from './markdown';
import { readPdf } from './pdf';
import { type Input, serve } from './protocol';

/** How an old Word file starts, and a new one that has a password. */
const COMPOUND_FILE = Buffer.from('d0cf11e0', 'hex');

function readHtml(html: string): Section[] {
  const document = parseDocument(html);
  for (const element of document.querySelectorAll(`${UNSEEN}, nav, img`)) element.remove();
  for (const link of document.querySelectorAll('a[href]')) link.removeAttribute('href');
  // A passage is read as text, in which Markdown's escapes would only be in the way.
  return [{ text: toMarkdown(document.body).replace(/\\([*_[\].>-])/g, '$1') }];
}

async function readDocx(buffer: Buffer): Promise<Section[]> {
  if (buffer.subarray(0, 4).equals(COMPOUND_FILE))
    throw new Error(
      'It is protected by a password, or is an old .doc file. Save it as DOCX, without a password.',
    );
  const { default: mammoth } = await import('mammoth');
  try {
    // Mammoth would unpack it to any size.
    await readZip(buffer, { files: LIMITS.filesPerBundle, bytes: LIMITS.documentTextBytes });
    const convertImage = mammoth.images.imgElement(() => Promise.resolve({ src: '' }));
    const styleMap = ["p[style-name='Title'] => h1:fresh"];
    return readHtml((await mammoth.convertToHtml({ buffer }, { convertImage, styleMap })).value);
  } catch (error) {
    throw new Error(`It cannot be read as a DOCX file. ${messageOf(error)}`, { cause: error });
  }
}

/** Each row names its columns, so that it stands alone in whichever passage it falls. */
function readCsv(text: string): Section[] {
  const { titles = [], header = [], rows = [] } = readTable(text) ?? {};
  const lines = rows.map(({ cells }) =>
    cells
      .map((cell) => cell.replace(/\s+/g, ' ').trim())
      .flatMap((cell, at) => (cell ? [header[at], cell].filter(Boolean).join(': ') : []))
      .join('; '),
  );
  return [{ text: [...titles, ...(lines.length > 0 ? lines : header)].join('\n'), plain: true }];
}

const READERS: Record<Input<'document'>['format'], (bytes: Buffer) => Section[] | Promise<Section[]>> = {
  html: (bytes) => readHtml(textOfFile(bytes, sniffEncoding(bytes, { defaultEncoding: 'UTF-8' }))),
  pdf: readPdf,
  docx: readDocx,
  csv: (bytes) => readCsv(textOfFile(bytes)),
};

serve<'document'>(async ({ format, bytes }) => {
  const sections = await READERS[format](Buffer.from(bytes));
  if (sections.reduce((sum, { text }) => sum + Buffer.byteLength(text), 0) > LIMITS.documentTextBytes)
    throw new Error(`Its text is larger than the limit of ${formatLimit(LIMITS.documentTextBytes)}.`);
  return chunksOf(sections);
});
