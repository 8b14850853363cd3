import { once } from 'node:events';
import { Readable } from 'node:stream';
import { readLines } from './lines';

async function read(text: string, chunkBytes: number, maxBytes: number): Promise<string[]> {
  const bytes = Buffer.from(text);
  const chunks = Array.from({ length: Math.ceil(bytes.length / chunkBytes) }, (_, at) =>
    bytes.subarray(at * chunkBytes, (at + 1) * chunkBytes),
  );
  const stream = Readable.from(chunks);
  const seen: string[] = [];
  readLines(stream, maxBytes, { onLine: (line) => seen.push(line), onTooLong: () => seen.push('too long') });
  await once(stream, 'close');
  return seen;
}

it.each([1, 2, 3, 5, 7, 100])(
  'gives the same lines in chunks of %i bytes, and none after one that is too long',
  async (size) => {
    expect(await read('é🙂\n\nsix ab\nunended', size, 7)).toEqual(['é🙂', '', 'six ab']);
    expect(await read('é🙂\nseven a\nlater\n', size, 6)).toEqual(['é🙂', 'too long']);
  },
);
