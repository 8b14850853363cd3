import { textOfFile } from '@forge/clients';
import {
  type DocumentFormat,
  type FileReading,
  type FileValue,
  formatOfDocument,
  FORMATS_IN_WORDS,
  messageOf,
} from '@forge/domain';
import { findReading, keepReading, type OpenedFile, openFiles, requireFiles } from '@forge/services';
import { extension } from 'mime-types';
import { convert } from '../converters/convert';
import type { Work } from '../work/work';

/** The kinds that all three APIs take, by how they begin. */
const IMAGES: [mediaType: string, start: RegExp][] = [
  ['image/png', /^\x89PNG\r\n/],
  ['image/jpeg', /^\xff\xd8\xff/],
  ['image/gif', /^GIF8[79]a/],
  ['image/webp', /^RIFF.{4}WEBP/s],
];

const BINARY_FORMATS: (DocumentFormat | undefined)[] = ['pdf', 'docx', 'xlsx', 'pptx'];

function formatOfFile({ name, mediaType, content }: OpenedFile): DocumentFormat | undefined {
  if (content.toString('latin1', 0, 5) === '%PDF-') return 'pdf';
  return formatOfDocument(name) ?? formatOfDocument(`.${extension(mediaType) || ''}`);
}

export function isBinaryDocument(file: OpenedFile): boolean {
  return BINARY_FORMATS.includes(formatOfFile(file));
}

function readAsItIs(file: OpenedFile): FileReading {
  const { mediaType, content } = file;
  const isText = formatOfFile(file) !== undefined || /^text\/|json|xml|yaml/.test(mediaType);
  const why = mediaType.startsWith('image/')
    ? `It is declared as ${mediaType}, and is not a PNG, JPEG, GIF or WebP image. Save it as one of those.`
    : `It is ${mediaType}. Forge reads ${FORMATS_IN_WORDS}.`;
  try {
    const text = textOfFile(content);
    if (!text.includes('\0')) return { kind: 'text', text, unread: [] };
    return { kind: 'unreadable', why: isText ? 'It is not UTF-8 text. Save it as UTF-8.' : why };
  } catch (error) {
    return { kind: 'unreadable', why: isText ? messageOf(error) : why };
  }
}

/** What a file of the run's holds. Throws ValueError for one that the run cannot open. */
export async function readingOf({ db, plan, activity }: Work, value: FileValue): Promise<FileReading> {
  await requireFiles(db, plan.run, [value]);
  const known = await findReading(db, value.file);
  if (known) return known;
  const [file] = await openFiles(db, plan.run, [value]);
  if (!file || file.size === 0) return { kind: 'unreadable', why: 'It is empty.' };

  const start = file.content.toString('latin1', 0, 12);
  const [mediaType] = IMAGES.find(([, pattern]) => pattern.test(start)) ?? [];
  const format = formatOfFile(file);
  let reading: FileReading;
  if (mediaType) reading = { kind: 'image', mediaType };
  else if (format && format !== 'text' && (format === 'html' || isBinaryDocument(file))) {
    const reply = await convert(
      'wholeDocument',
      { format, bytes: file.content, whole: true },
      activity.signal,
    );
    // A limit on time or memory may not be met next time, so that is not kept.
    if ('error' in reply) return { kind: 'unreadable', why: reply.error };
    reading = reply.output;
  } else return readAsItIs(file);
  await keepReading(db, value.file, reading);
  return reading;
}
