import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Embeddings, ModelError } from '@forge/clients';
import {
  costOf,
  ForgeError,
  fuse,
  LIMITS,
  type ModelDefinition,
  type Passage,
  planTextSearch,
  searchable,
  type Term,
} from '@forge/domain';
import type { EntityManager } from 'typeorm';
import type { Account } from '../ledger/accounts';
import { ModelBusy, type ModelUser } from '../models/availability';
import { embeddingTokenBound, embedWith } from '../models/embedding';
import { readWorkspaceModels } from '../models/workspace-models';
import type { Context, Platform } from '../platform/platform';
import { runSql } from '../platform/sql';
import { throttle } from '../platform/throttle';
import { type Collection, getCollection } from './collections';
import { nearest } from './vectors';

/** How far down each ranking is read before they are merged. */
const DEPTH = 50;
const EMBEDDING_MS = 10_000;

export interface Found {
  passages: Passage[];
  /** It went by meaning as well as by words. */
  byMeaning: boolean;
  /** Why not, where it should have. */
  warning: string | null;
}

/** Who pays for embedding the question. Null is an unknown cost. */
export interface Payer {
  account: Account;
  /** False if a cap has no room for it. */
  charge: (worstUsd: number | null) => Promise<boolean>;
  refund: (usd: number) => Promise<void>;
}

interface Search {
  text: string;
  limit: number;
  payer?: Payer;
  signal?: AbortSignal;
}

export async function searchCollection(
  ctx: Context,
  input: { collection: string; query: string; limit?: number | null },
): Promise<Found> {
  const collection = await getCollection(ctx, input.collection);
  const limit = input.limit ?? 10;
  if (input.query.trim() === '')
    throw new ForgeError('BAD_INPUT', 'Say what to search for.', { field: 'query' });
  if (limit < 1 || limit > DEPTH)
    throw new ForgeError('BAD_INPUT', `Ask for 1 to ${DEPTH} passages.`, { field: 'limit' });
  // Each search is a paid call, and no run's cap covers it.
  if (collection.model && collection.hasVectors)
    await throttle(
      ctx.db.manager,
      `search:${ctx.actor.userId}`,
      { max: LIMITS.searchesPerMinute, windowMs: 60_000 },
      'searches',
    );
  return search(ctx, collection, { text: input.query, limit });
}

/** For a caller who has just checked that the collection may be read. */
export async function search(platform: Platform, collection: Collection, question: Search): Promise<Found> {
  const text = question.text.slice(0, LIMITS.questionChars).toWellFormed();
  const { model, hasVectors, passages: total } = collection;
  const inSnapshot = <T>(read: (manager: EntityManager) => Promise<T>): Promise<T> =>
    platform.db.transaction('REPEATABLE READ', read);
  // A document which is replaced meanwhile cannot be lost between these queries.
  const findInOneSnapshot = (vector?: number[]): Promise<Passage[]> =>
    inSnapshot(async (manager) => {
      const alike = vector ? [await nearest(manager, collection, vector, DEPTH)] : [];
      const best = fuse([await rankByWords(manager, collection, text), ...alike]).slice(0, question.limit);
      return readPassages(manager, collection, best);
    });
  if (!model || !hasVectors || total === 0)
    return { passages: await findInOneSnapshot(), byMeaning: false, warning: null };

  // Words are ranked while the model is waited for.
  const embedding = embedQuestion(platform, collection, model, { ...question, text });
  const [byWords, alike, meaning] = await Promise.all([
    inSnapshot((manager) => rankByWords(manager, collection, text)),
    embedding.then((vector) =>
      typeof vector === 'string'
        ? undefined
        : inSnapshot((manager) => nearest(manager, collection, vector, DEPTH)),
    ),
    embedding,
  ]);
  const vector = typeof meaning === 'string' ? undefined : meaning;
  const best = fuse(alike ? [byWords, alike] : [byWords]).slice(0, question.limit);
  const passages = await readPassages(platform.db.manager, collection, best);
  return {
    // One is missing if its document has been replaced since it was ranked.
    passages: passages.length < best.length ? await findInOneSnapshot(vector) : passages,
    byMeaning: vector !== undefined,
    warning:
      typeof meaning === 'string' ? `${collection.name} was searched by words alone. ${meaning}` : null,
  };
}

function readPassages(
  manager: EntityManager,
  { name }: Collection,
  best: { id: string; score: number }[],
): Promise<Passage[]> {
  return runSql<Passage>(
    manager,
    `SELECT $3::text AS collection, d.name AS document, p.number, p.heading, p.page, p.text, best.score
     FROM unnest($1::bigint[], $2::float8[]) WITH ORDINALITY best(id, score, n)
     JOIN passages p USING (id) JOIN documents d ON d.id = p.document_id ORDER BY n`,
    [best.map(({ id }) => id), best.map(({ score }) => Math.round(score * 1000) / 1000), name],
  );
}

/** A string says why there is no vector. */
async function embedQuestion(
  platform: Platform,
  { id: definitionId, workspaceId }: Collection,
  model: ModelDefinition,
  { text, payer, signal }: Search,
): Promise<number[] | string> {
  const { set: models } = await readWorkspaceModels(platform.db.manager, platform.settings, workspaceId);
  const { price } = models.describe(model);
  const usdFor = (input: number): number | null => costOf(price, { input, output: 0 });
  const worstUsd = usdFor(embeddingTokenBound([text]));
  const account: Account = payer?.account ?? { workspaceId, purpose: 'embedding', definitionId };
  if (payer && !(await payer.charge(worstUsd))) return 'Embedding the question could pass the spend cap.';
  const settle = async (tokens: number | null): Promise<void> => {
    if (tokens !== null && worstUsd) await payer?.refund(worstUsd - (usdFor(tokens) ?? 0));
  };
  try {
    const { vectors, tokens } = await embedWhenAllowed(
      platform,
      { ...account, holder: `search:${randomUUID()}`, models },
      model,
      { text, signal },
    );
    await settle(tokens);
    return vectors[0] ?? [];
  } catch (error) {
    if (!(error instanceof ModelError)) throw error;
    await settle(error.details.refused ? 0 : null);
    return error.message;
  }
}

/** A search is no step that could be set aside, so it waits here, and briefly, for a model that is at its limits. */
async function embedWhenAllowed(
  platform: Platform,
  user: ModelUser & Account,
  model: ModelDefinition,
  { text, signal }: Pick<Search, 'text' | 'signal'>,
): Promise<Embeddings> {
  for (const due = Date.now() + EMBEDDING_MS; Date.now() < due;) {
    try {
      return await embedWith(platform, user, model, { texts: [text], timeoutMs: EMBEDDING_MS, signal });
    } catch (error) {
      if (!(error instanceof ModelBusy)) throw error;
      await sleep(error.waitMs, undefined, { signal });
    }
  }
  throw new ModelError('unavailable', `The model ${model.name} is at its limits.`, { refused: true });
}

/** The ids of the passages with the most of the question's rarer words, best first. No word is required. */
async function rankByWords(manager: EntityManager, collection: Collection, text: string): Promise<string[]> {
  const terms = await runSql<Term>(
    manager,
    `SELECT term, passages FROM collection_terms
     WHERE collection_id = $1 AND term = ANY(tsvector_to_array(to_tsvector($2::regconfig, $3)))`,
    [collection.id, collection.language, searchable(text)],
  );
  if (terms.length === 0) return [];
  const { sources, weights } = planTextSearch(terms, collection.passages);
  const parameters: unknown[] = [collection.id];
  const tsquery = (query: string): string => `$${parameters.push(query)}::tsquery`;
  const candidates = sources.map(
    ({ query, limit }) =>
      `(SELECT id, words FROM passages WHERE collection_id = $1 AND words @@ ${tsquery(query)} LIMIT ${limit})`,
  );
  const ranks = weights.map(
    ({ query, weight }) => `${weight} * ts_rank('{0.7, 0, 0, 1}', words, ${tsquery(query)})`,
  );
  // The planner takes words to be independent, and would read a whole collection for some that never meet.
  await runSql(manager, 'SET LOCAL enable_seqscan = off; SET LOCAL enable_indexscan = off');
  const rows = await runSql<{ id: string }>(
    manager,
    `SELECT id FROM (${candidates.join(' UNION ALL ')}) candidates
     ORDER BY (${ranks.join(' + ')}) / (1 + length(words) / 400.0) DESC, id LIMIT ${DEPTH * sources.length}`,
    parameters,
  );
  await runSql(manager, 'SET LOCAL enable_indexscan = on');
  return [...new Set(rows.map(({ id }) => id))].slice(0, DEPTH);
}
