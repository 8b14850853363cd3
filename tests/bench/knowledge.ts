import assert from 'node:assert/strict';
import { parseArgs } from 'node:util';
import { Library } from '../library/library';
import { vectorOf } from '../support/embeddings';
import type { Scene } from '../support/scene';
import { until } from '../support/until';
import { World } from '../support/world';
import { MACHINE, megabytes, percentile, timed } from './measuring';

const { values: options } = parseArgs({
  options: {
    passages: { type: 'string', default: '100000' },
    'words-only': { type: 'boolean' },
    json: { type: 'boolean' },
  },
});
const PASSAGES = Number(options.passages);
const [PER_DOCUMENT, WORDS, VOCABULARY, QUESTIONS] = [2500, 90, 50_000, 300];
const EMBEDDER = {
  kind: 'model',
  name: 'embedder',
  provider: 'gateway',
  type: 'embedding',
  id: 'bench-256d',
};
const SMALL = 1500;
const TARGET_P95_MS = 100;
const HOUR_MS = 3_600_000;

let seed = 7;
const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
const syllables = [...'bdfgklmnprtvz'].flatMap((consonant) => [...'aiou'].map((vowel) => consonant + vowel));
const wordOf = (rank: number) =>
  [1, 52, 52 ** 2].map((unit) => syllables[Math.floor(rank / unit) % 52]).join('');
/** By Zipf's law, as in real text, but with no word that Postgres would pass over as too common. */
const word = () => wordOf(Math.floor(10 * (VOCABULARY / 10) ** random()));
const passagesOf = (count: number) =>
  Array.from({ length: count }, () => Array.from({ length: WORDS }, word).join(' '));
const documentOf = (passages: string[]) => passages.map((text) => `## Part\n\n${text}\n`).join('\n');

function progress(what: string, figures?: object): void {
  console.error(
    `[${Math.round(performance.now() / 1000)} s] ${what}`,
    figures ? JSON.stringify(figures) : '',
  );
}

const stopWorkers = ({ stack }: World) => Promise.all(stack.workers.map((worker) => worker.kill()));

/** On a fresh worker, whose peak memory is then this document's. */
async function ingest(world: World, count: number) {
  await stopWorkers(world);
  const { pid } = await world.stack.startWorker();
  const library = new Library(await world.scene());
  await library.fill({ 'warm.md': documentOf(passagesOf(10)) });
  const text = documentOf(passagesOf(count));
  const startedAt = performance.now();
  await library.upload('a.md', text);
  assert.equal((await library.ingested(HOUR_MS))['a.md'].passages, count);
  const figures = {
    inputMb: Math.round(text.length / 2 ** 20),
    ms: Math.round(performance.now() - startedAt),
    peakMb: Math.round(megabytes(pid, 'VmHWM')),
  };
  progress(`Ingested ${count} passages`, figures);
  return figures;
}

/** Each question has five words of one passage and two that are not in it. */
async function search(library: Library, passages: string[], byMeaning: boolean) {
  const durations: number[] = [];
  let found = 0;
  for (let asked = -20; asked < QUESTIONS; asked++) {
    const passage = passages[Math.floor(random() * passages.length)]!;
    const question = `What does the ${passage.split(' ').slice(20, 25).join(' ')} say about ${word()} and ${word()}?`;
    const at = performance.now();
    const result = await library.search(question);
    assert.equal(result.byMeaning, byMeaning);
    if (asked < 0) continue;
    durations.push(performance.now() - at);
    if (result.passages.some(({ text }: any) => text === passage)) found++;
  }

  const [p50Ms, p95Ms] = [0.5, 0.95].map((share) => Math.round(percentile(durations, share))) as [
    number,
    number,
  ];
  const figures = { p50Ms, p95Ms, inFirstTen: Math.round((100 * found) / QUESTIONS) / 100 };
  progress(byMeaning ? 'Searched by words and meaning' : 'Searched by words', figures);
  return figures;
}

/** Through the API and the worker, as users' documents go. */
async function fill({ stack }: World, s: Scene, passages: string[]): Promise<void> {
  const library = new Library(s);
  await library.fill({});
  for (let from = 0; from < PASSAGES; from += PER_DOCUMENT)
    await library.upload(`${from}.md`, documentOf(passages.slice(from, from + PER_DOCUMENT)));
  const id = await collectionOf(stack, s);
  const count = async (): Promise<number> =>
    (await stack.sql('SELECT passages FROM collections WHERE id = $1', [id]))[0].passages;
  for (const fifth of [1, 2, 3, 4, 5]) {
    await until(async () => (await count()) >= (PASSAGES * fifth) / 5, { timeoutMs: HOUR_MS });
    progress(`Indexed ${await count()} of ${PASSAGES} passages`);
  }
  await library.ingested();
}

async function collectionOf(stack: World['stack'], { workspaceId }: Scene): Promise<string> {
  const sql = `SELECT id FROM definitions WHERE workspace_id = $1 AND kind = 'collection'`;
  return (await stack.sql(sql, [workspaceId]))[0].id;
}

const giveModel = (s: Scene) =>
  s.define([EMBEDDER, { kind: 'collection', name: 'docs', embeddingModel: 'embedder' }]);

/** As the worker does it, a batch at a time. This also makes the index of vectors. */
async function embedSmall(world: World): Promise<number> {
  const s = await world.scene();
  const library = new Library(s);
  await library.fill({ 'a.md': documentOf(passagesOf(SMALL)) });
  const ms = await timed(async () => {
    await giveModel(s);
    assert.equal((await library.ingested(HOUR_MS))['a.md'].embedded, SMALL);
  });
  progress(`Embedded ${SMALL} passages`, { ms: Math.round(ms) });
  return Math.round(ms);
}

/** Stores the vectors that the worker would, and builds their index once, where the worker adds to it one by one. */
async function loadVectors(world: World, s: Scene): Promise<void> {
  const { stack } = world;
  const id = await collectionOf(stack, s);
  await stopWorkers(world);
  await giveModel(s);
  const [index] = await stack.sql(
    `SELECT indexname, indexdef FROM pg_indexes WHERE indexdef LIKE '%USING hnsw%'`,
  );
  await stack.sql(`DROP INDEX ${index.indexname}`);
  for (const document of await stack.sql('SELECT id FROM documents WHERE collection_id = $1', [id])) {
    const rows = await stack.sql('SELECT id, heading, text FROM passages WHERE document_id = $1', [
      document.id,
    ]);
    const vectors = rows.map(({ heading, text }) =>
      JSON.stringify(vectorOf(`${heading}\n${text}`, EMBEDDER.id)),
    );
    await stack.sql(
      `INSERT INTO passage_vectors (passage_id, collection_id, embedding)
       SELECT id, $1, embedding::halfvec FROM unnest($2::bigint[], $3::text[]) v(id, embedding)`,
      [id, rows.map((row) => row.id), vectors],
    );
  }
  await stack.sql(`UPDATE documents SET status = 'ready', embedded = passages WHERE collection_id = $1`, [
    id,
  ]);
  // Autovacuum would have kept up with a worker.
  await stack.sql('VACUUM ANALYZE passage_vectors');
  progress(`Stored ${PASSAGES} vectors`);
  await stack.sql(`SET LOCAL maintenance_work_mem = '256MB'; ${index.indexdef}`);
  progress('Built their index');
}

async function main(): Promise<void> {
  const world = new World();
  try {
    await world.open({});
    const s = await world.scene();
    const library = new Library(s);
    const passages = passagesOf(PASSAGES);
    await fill(world, s, passages);
    const searches: Record<string, Awaited<ReturnType<typeof search>>> = {
      words: await search(library, passages, false),
    };
    let embeddingMs: number | undefined;
    if (!options['words-only']) {
      embeddingMs = await embedSmall(world);
      await loadVectors(world, s);
      searches.wordsAndMeaning = await search(library, passages, true);
    }
    const ingestion = { small: await ingest(world, SMALL), large: await ingest(world, 10 * SMALL) };
    if (options.json) console.log(JSON.stringify({ searches, ingestion, embeddingMs, machine: MACHINE }));
    else {
      console.log(
        `Search of ${PASSAGES} passages (target: p95 under ${TARGET_P95_MS} ms), and ingestion at ten times the size. ${MACHINE}`,
      );
      console.table(searches);
      console.table(ingestion);
      if (embeddingMs) console.log(`Embedding ${SMALL} passages took ${embeddingMs} ms.`);
    }
    const outgrows = (['ms', 'peakMb'] as const).some(
      (figure) => ingestion.large[figure] > 10 * ingestion.small[figure],
    );
    if (outgrows || Object.values(searches).some(({ p95Ms }) => p95Ms >= TARGET_P95_MS)) process.exitCode = 1;
  } finally {
    await world.close();
  }
}

void main();
