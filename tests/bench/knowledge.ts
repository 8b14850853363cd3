import assert from 'node:assert/strict';
import { Library } from '../library/library';
import type { Scene } from '../support/scene';
import { World } from '../support/world';
import { MACHINE, megabytes, percentile } from './measuring';

const [PASSAGES, PER_DOCUMENT, WORDS, VOCABULARY, QUESTIONS] = [100_000, 1000, 90, 50_000, 300];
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

/** On a fresh worker, whose peak memory is then this document's. */
async function ingest(world: World, count: number) {
  await world.stack.workers[0]?.kill();
  const { pid } = await world.stack.startWorker();
  const library = new Library(await world.scene());
  await library.fill({ 'warm.md': documentOf(passagesOf(10)) });
  const text = documentOf(passagesOf(count));
  const startedAt = performance.now();
  await library.upload('a.md', text);
  assert.equal((await library.ingested(HOUR_MS))['a.md'].passages, count);
  return {
    inputMb: Math.round(text.length / 2 ** 20),
    ms: Math.round(performance.now() - startedAt),
    peakMb: Math.round(megabytes(pid, 'VmHWM')),
  };
}

/** Each question has five words of one passage and two that are not in it. */
async function search(library: Library, passages: string[]) {
  const durations: number[] = [];
  let found = 0;
  for (let asked = -20; asked < QUESTIONS; asked++) {
    const passage = passages[Math.floor(random() * passages.length)]!;
    const question = `What does the ${passage.split(' ').slice(20, 25).join(' ')} say about ${word()} and ${word()}?`;
    const at = performance.now();
    const result = await library.search(question);
    if (asked < 0) continue;
    durations.push(performance.now() - at);
    if (result.passages.some(({ text }: any) => text === passage)) found++;
  }

  const [p50Ms, p95Ms] = [0.5, 0.95].map((share) => Math.round(percentile(durations, share))) as [
    number,
    number,
  ];
  return { p50Ms, p95Ms, inFirstTen: Math.round((100 * found) / QUESTIONS) / 100 };
}

async function embed(s: Scene, library: Library) {
  await s.define([
    { kind: 'model', name: 'embedder', provider: 'gateway', type: 'embedding', id: 'bench-256d' },
    { kind: 'collection', name: 'docs', embeddingModel: 'embedder' },
  ]);
  assert.ok(
    Object.values(await library.ingested(HOUR_MS)).every(({ embedded }) => embedded === PER_DOCUMENT),
  );
}

async function main(): Promise<void> {
  const world = new World();
  try {
    await world.open({});
    const ingestion = { small: await ingest(world, SMALL), large: await ingest(world, 10 * SMALL) };
    const s = await world.scene();
    const library = new Library(s);
    const passages = passagesOf(PASSAGES);
    await library.fill({});
    for (let from = 0; from < PASSAGES; from += PER_DOCUMENT)
      await library.upload(`${from}.md`, documentOf(passages.slice(from, from + PER_DOCUMENT)));
    await library.ingested(HOUR_MS);
    const searches: Record<string, Awaited<ReturnType<typeof search>>> = {
      words: await search(library, passages),
    };
    if (!process.argv.includes('--words-only')) {
      await embed(s, library);
      searches.wordsAndMeaning = await search(library, passages);
    }
    if (process.argv.includes('--json'))
      console.log(JSON.stringify({ searches, ingestion, machine: MACHINE }));
    else {
      console.log(
        `Search of ${PASSAGES} passages (target: p95 under ${TARGET_P95_MS} ms), and ingestion at ten times the size. ${MACHINE}`,
      );
      console.table(searches);
      console.table(ingestion);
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
