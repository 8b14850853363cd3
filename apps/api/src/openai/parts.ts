import { ForgeError, formatLimit, LIMITS } from '@forge/domain';
import type { SentFile } from '@forge/services';
import { z } from 'zod';

const text = z.string().nullish();
const file = { file_data: text, file_id: text, file_url: text, filename: text };

/** A part of a message, in either API. Chat Completions nests what Responses writes flat. */
export const part = z.object({
  type: z.string(),
  text,
  refusal: text,
  image_url: z.union([z.string(), z.object({ url: z.string() })]).nullish(),
  file: z.object(file).nullish(),
  ...file,
});

type Part = z.infer<typeof part>;

/** `data` is a data URL, or the base64 alone. */
function fileOfData(data: string, name: string): SentFile | undefined {
  const [head = '', mediaType] = /^data:([^,;]*)[^,]{0,200};base64,/.exec(data) ?? [];
  const encoded = data.slice(head.length);
  if (Buffer.byteLength(encoded, 'base64') > LIMITS.runFileBytes * 1.05)
    throw new ForgeError('TOO_LARGE', `A file may be at most ${formatLimit(LIMITS.runFileBytes)}.`);
  if (encoded === '' || /[^\w+/=\s-]/.test(encoded)) return undefined;
  return { name, mediaType, content: Buffer.from(encoded, 'base64') };
}

/** Undefined for a part that holds no file, or none that can be read. */
export function fileOfPart(given: Part): SentFile | undefined {
  const isImage = ['image_url', 'input_image'].includes(given.type);
  if (!isImage && !['file', 'input_file'].includes(given.type)) return undefined;
  const { file_data: data, file_id: id, file_url: link, filename } = given.file ?? given;
  const source =
    (typeof given.image_url === 'object' ? given.image_url?.url : given.image_url) ?? link ?? data;
  if (!source) return id ? { id } : undefined;
  return /^https?:/i.test(source)
    ? { url: source }
    : fileOfData(source, filename ?? (isImage ? 'image' : 'file'));
}
