import { WHOLE_STEP } from '@forge/domain';
import { followChanges, type Follower } from '../platform/follow';
import type { Context } from '../platform/platform';
import { oneRow } from '../platform/sql';
import { topics } from '../platform/topics';
import { countWorkers } from '../platform/workers';
import { fromPlaces, type Place, queryPlaces } from './columns';
import { visibleRun } from './find';

interface Doing {
  stepId: string | null;
  progress: string | null;
  call: string | null;
}

/** What each open run is at, in a few words: its step and the call under way, or what its agent last reported. */
export async function findCurrentSteps(ctx: Context, runs: readonly Place[]): Promise<(string | null)[]> {
  const sql = `
    SELECT p.n, v.step_id AS "stepId", h.progress, (
      SELECT name FROM run_calls c
      WHERE (c.run_id, c.visit) = (r.id, v.number) AND c.kind IN ('tool', 'runtimeTool') AND r.dispatch_path IS DISTINCT FROM 'webhook'
        AND c.status IN ('waiting', 'started', 'unknown')
      ORDER BY c.item DESC, c.number DESC LIMIT 1) AS call
    FROM ${fromPlaces(ctx)}
    LEFT JOIN handoffs h ON h.run_id = r.id
    LEFT JOIN LATERAL (
      SELECT number, step_id FROM run_visits WHERE run_id = r.id AND item = ${WHOLE_STEP}
      ORDER BY number DESC LIMIT 1) v ON true
    WHERE r.ended_at IS NULL`;
  return (await queryPlaces<Doing>(ctx, runs, sql)).map(([doing]) => {
    if (!doing) return null;
    return doing.progress ?? (doing.call ? `${doing.stepId}: ${doing.call}` : doing.stepId);
  });
}

export function countLiveWorkers({ db }: Context): Promise<number> {
  return countWorkers(db.manager);
}

/** Sends whenever an open run that the follower can see moves or ends, and when workers come or go. */
export function followProgress(follower: Follower): AsyncGenerator<{ revision: string }> {
  return followChanges(follower, topics.progress(follower.context.actor.workspaceId), async (ctx) => {
    const { runs } = await oneRow<{ runs: string | null }>(
      ctx.db.manager,
      `SELECT sum(hashtextextended(concat(r.id, r.last_seq, ' ', r.output_tokens, ' ', r.cost_usd), 0)) AS runs
       FROM runs r WHERE ${visibleRun('r', ctx.actor)} AND r.ended_at IS NULL`,
    );
    return { revision: `${runs ?? 0}/${await countLiveWorkers(ctx)}` };
  });
}
