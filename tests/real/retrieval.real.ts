import { Library } from '../library/library';
import { useWorld } from '../support/world';
import { handbookFiles, QUESTIONS } from './handbook';
import { INSTALL_MS } from './install';
import { EMBEDDING_MODEL, type LlamaServer, serveEmbeddings } from './llama-server';

// How often a search has the right passage among its first five, with a real embedding model.

const FIRST = 5;
jest.setTimeout(600_000);

let embeddings: LlamaServer;
beforeAll(async () => void (embeddings = await serveEmbeddings()), INSTALL_MS);
afterAll(() => embeddings?.kill('SIGKILL'));
const world = useWorld();

async function hitsOf(search: (question: string) => Promise<{ text: string }[]>) {
  const hits = { prose: 0, tables: 0 };
  for (const kind of ['prose', 'tables'] as const)
    for (const { question, answer } of QUESTIONS[kind])
      if ((await search(question)).slice(0, FIRST).some(({ text }) => text.includes(answer))) hits[kind]++;
  return hits;
}

it('finds more by words and meaning together than by either', async () => {
  const s = await world.scene();
  const library = new Library(s);
  const search = async (question: string) => (await library.search(question)).passages;
  await library.fill(await handbookFiles());
  const words = await hitsOf(search);

  await s.define([
    { kind: 'provider', name: 'vectors', api: 'chat', url: embeddings.url },
    { kind: 'model', name: 'embedder', type: 'embedding', provider: 'vectors', id: EMBEDDING_MODEL },
  ]);
  const documents = Object.values(await library.fill({}, { embeddingModel: 'embedder' }));
  expect(documents.filter(({ status }) => status !== 'ready')).toEqual([]);
  const both = await hitsOf(search);

  // Forge never searches by meaning alone, so this asks the vectors that it stored.
  const meaning = await hitsOf(async (input) => {
    const reply = await fetch(`${embeddings.url}/embeddings`, {
      method: 'POST',
      body: JSON.stringify({ input }),
    });
    const [{ embedding }] = ((await reply.json()) as any).data;
    return world.stack.sql(
      `SELECT p.text FROM passage_vectors v JOIN passages p ON p.id = v.passage_id JOIN definitions d ON d.id = p.collection_id
       WHERE d.workspace_id = $1 ORDER BY v.embedding <=> $2::halfvec LIMIT ${FIRST}`,
      [s.workspaceId, JSON.stringify(embedding)],
    );
  });

  const asked = { prose: QUESTIONS.prose.length, tables: QUESTIONS.tables.length };
  console.log(`Among ${documents.reduce((sum, { passages }) => sum + passages, 0)} passages:`, {
    asked,
    words,
    meaning,
    both,
  });
  const [byWords, byMeaning, byBoth] = [words, meaning, both].map(({ prose, tables }) => prose + tables);
  expect(byBoth).toBeGreaterThanOrEqual(Math.max(byWords!, byMeaning!));
  expect(byBoth).toBeGreaterThan(0.85 * (asked.prose + asked.tables));
});
