import type { Refusal } from './script';

/** An image or a PDF in a request, in whichever format it came. */
interface SentMedia {
  mediaType: string | undefined;
  bytes: Buffer;
}

const STARTS: Record<string, string> = {
  'image/png': '\x89PNG',
  'image/jpeg': '\xff\xd8\xff',
  'image/gif': 'GIF8',
  'image/webp': 'RIFF',
  'application/pdf': '%PDF',
};

function ofDataUrl(url: unknown): SentMedia {
  const [, mediaType, data = ''] = /^data:([\w/]+);base64,([\w+/=]+)$/.exec(String(url)) ?? [];
  return { mediaType, bytes: Buffer.from(data, 'base64') };
}

const ofSource = ({ source }: any): SentMedia => ({
  mediaType: source?.type === 'base64' ? source.media_type : undefined,
  bytes: Buffer.from(source?.data ?? '', 'base64'),
});

const READERS: Record<string, Record<string, (part: any) => SentMedia>> = {
  chat: {
    image_url: (part) => ofDataUrl(part.image_url?.url),
    file: ({ file }) => ofDataUrl(file?.filename && file.file_data),
  },
  responses: {
    input_image: (part) => ofDataUrl(part.image_url),
    input_file: (part) => ofDataUrl(part.filename && part.file_data),
  },
  anthropic: { image: ofSource, document: ofSource },
};

export function mediaIn({ api, body }: { api: string; body: any }): SentMedia[] {
  return (body.messages ?? body.input)
    .flatMap(({ content }: any) => (Array.isArray(content) ? content : []))
    .flatMap((part: any) => READERS[api]![part.type]?.(part) ?? []);
}

/** Providers check that the bytes are what they are declared to be. */
export function refuseMedia(request: { api: string; body: any }): Refusal | undefined {
  const isWrong = ({ mediaType = '', bytes }: SentMedia) =>
    !bytes.toString('latin1', 0, 8).startsWith(STARTS[mediaType] ?? 'no such type');
  return mediaIn(request).some(isWrong)
    ? { message: 'The image or file does not match its media type.' }
    : undefined;
}
