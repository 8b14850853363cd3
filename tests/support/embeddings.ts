import type { ServerResponse } from 'node:http';
import { crc32 } from 'node:zlib';

export interface EmbeddingRequest {
  model: string;
  input: string[];
}

/** As Hugging Face's server. */
const MOST_INPUTS = 32;

/** All that this model knows of meaning. */
const SYNONYMS = new Map([
  ['automobile', 'car'],
  ['vacation', 'holiday'],
]);

/** Counts words into buckets, so that texts with the same words are near. A model named `…-Nd` has N dimensions. */
export function vectorOf(text: string, model: string): number[] {
  const vector = Array<number>(Number(/-(\d+)d$/.exec(model)?.[1] ?? 256)).fill(0);
  for (const word of text.toLowerCase().match(/\p{L}{3,}/gu) ?? []) {
    const hash = crc32(SYNONYMS.get(word) ?? word);
    vector[hash % vector.length]! += hash >>> 31 ? 1 : -1;
  }
  return vector;
}

export function answerEmbeddings(
  { model, input }: EmbeddingRequest,
  status: unknown,
  response: ServerResponse,
): void {
  if (input.length > MOST_INPUTS) {
    const error = `batch size ${input.length} > maximum allowed batch size ${MOST_INPUTS}`;
    return void response.writeHead(413).end(JSON.stringify({ error, error_type: 'Validation' }));
  }
  const failed = typeof status === 'number';
  const data = input.map((text, index) => ({ index, embedding: vectorOf(text, model) }));
  response.writeHead(failed ? status : 200, { 'content-type': 'application/json' });
  response.end(
    JSON.stringify(
      failed
        ? { error: { message: `Scripted failure ${status}` } }
        : { data, usage: { prompt_tokens: input.length } },
    ),
  );
}
