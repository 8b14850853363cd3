import {
  type Card,
  cutText,
  ForgeError,
  hasEnded,
  LIMITS,
  type Outcome,
  pathOfDefinition,
  toText,
} from '@forge/domain';
import { StoredDefinition } from '../definitions/entities';
import { describeEvaluationRuns, getEvaluationRun } from '../evaluations/find';
import { countGoldenItems, getGoldenGeneration } from '../golden/generate';
import { readSharedCaps } from '../journal/shared-caps';
import type { Context } from '../platform/platform';
import { getRow } from '../platform/rows';
import { runSql } from '../platform/sql';
import { describeReplay } from '../replays/find';
import { getWholeRun, visibleRun } from '../runs/find';
import { hasReservedCost } from '../runs/trace';

type Reader = (ctx: Context, id: string) => Promise<Card>;

const nameOf = async ({ db }: Context, id: string): Promise<string> =>
  (await getRow(db.manager, StoredDefinition, { id })).name;

const READERS: Record<Extract<Outcome, { id: string }>['type'], Reader> = {
  async run(ctx, id) {
    const { definitionId, conversationId, status, output, error, costUsd, costUnknown } = await getWholeRun(
      ctx,
      id,
    );
    const name = await nameOf(ctx, definitionId);
    const calls = await runSql<{ name: string }>(
      ctx.db.manager,
      `SELECT c.name::text::json AS name FROM (
         SELECT c.name::text, min(c.started_at) AS first FROM runs r JOIN run_calls c ON c.run_id = r.id
         WHERE (r.id = $1 OR (r.root_id = $1 AND r.parent_id IS NOT NULL)) AND ${visibleRun('r', ctx.actor)}
           AND c.kind IN ('tool', 'run', 'runtimeTool') AND c.sends > 0
         GROUP BY 1 ORDER BY first LIMIT 50) c`,
      [id],
    );
    const [costIsReserved = false] = await hasReservedCost(ctx, [{ runId: id }]);
    return {
      type: 'run',
      id,
      name,
      status,
      running: !hasEnded(status),
      costUsd: costUnknown ? null : costUsd,
      costIsReserved,
      said: cutText(toText(output ?? ''), LIMITS.toolTextChars),
      error: error?.message ?? null,
      tools: calls.map((call) => call.name),
      path: `/runs/${id}?view=trace`,
      conversationPath: `/chat/${name}/${conversationId}`,
    };
  },

  async evaluation(ctx, id) {
    const { status, scores, caseCount, targetId } = await getEvaluationRun(ctx, id);
    const [progress] = await describeEvaluationRuns(ctx, [id]);
    const [cap] = await readSharedCaps(ctx.db.manager, [id]);
    return {
      type: 'evaluation',
      id,
      name: await nameOf(ctx, targetId),
      status,
      running: status === 'running',
      scores,
      cases: { all: caseCount, passed: progress?.passedCases ?? 0, failed: progress?.failedCases ?? 0 },
      costUsd: cap?.costUsd ?? null,
      path: `/results/${id}`,
    };
  },

  async replay(ctx, id) {
    const { name, running, passed, verdict, findings } = await describeReplay(ctx, id);
    const [cap] = await readSharedCaps(ctx.db.manager, [id]);
    const costUsd = cap?.costUsd ?? null;
    return { type: 'replay', id, name, running, passed, verdict, findings, costUsd, path: `/replays/${id}` };
  },

  async goldenSet(ctx, id) {
    const { collectionId, status, wanted, error } = await getGoldenGeneration(ctx, id);
    const name = await nameOf(ctx, collectionId);
    const [counts] = await countGoldenItems(ctx, [id]);
    const [cap] = await readSharedCaps(ctx.db.manager, [id]);
    return {
      type: 'goldenSet',
      id,
      name,
      status,
      running: status === 'running',
      wanted,
      written: counts?.kept ?? 0,
      error,
      costUsd: cap?.costUsd ?? null,
      capUsd: cap?.capUsd ?? null,
      path: `${pathOfDefinition({ kind: 'collection', name })}/golden`,
    };
  },
};

/** From what was really saved or started, as far as the actor can still see it. */
export async function readCard(ctx: Context, outcome: Outcome): Promise<Card> {
  if (!('id' in outcome)) return outcome;
  try {
    return await READERS[outcome.type](ctx, outcome.id);
  } catch (error) {
    if (!(error instanceof ForgeError)) throw error;
    return { type: 'refused', message: 'It was started, and has since been deleted or hidden from you.' };
  }
}
