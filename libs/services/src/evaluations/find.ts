import { hasRole } from '@forge/domain';
import { escapeLiteral } from 'pg';
import type { SelectQueryBuilder } from 'typeorm';
import { findDefinition, findRunnableId } from '../definitions/find';
import { seesDrafts, visibleDefinition } from '../definitions/visibility';
import { followChanges, type Follower } from '../platform/follow';
import { notFound, requireId } from '../platform/input';
import { type Page, type PageRequest, paginate } from '../platform/paging';
import type { Actor, Context } from '../platform/platform';
import { oneRow, runSql } from '../platform/sql';
import { topics } from '../platform/topics';
import { CHARGED_AS_RESERVED } from '../runs/trace';
import { EvaluationRun } from './entities';

interface EvaluationFilter extends PageRequest {
  evaluation?: string | null;
  target?: string | null;
}

export interface EvaluationProgress {
  id: string;
  target: string;
  /** Null for cases that no definition holds, or once that has been deleted. */
  evaluation: string | null;
  passedCases: number;
  failedCases: number;
  cappedCases: number;
  costIsReserved: boolean;
}

/** It follows its target and its golden set's collection. One of Forge is as private as Forge's runs. */
function visibleEvaluation(actor: Actor): string {
  const inWorkspace = `e.workspace_id = ${escapeLiteral(actor.workspaceId)}
    AND (e.target_id <> e.workspace_id OR ${actor.agent ? 'false' : `e.actor_id = ${escapeLiteral(actor.userId)}`})`;
  if (hasRole(actor.role, 'admin')) return inWorkspace;
  const visible = `(SELECT seen.id FROM definitions seen WHERE ${visibleDefinition('seen', actor)})`;
  const published = seesDrafts(actor) ? '' : ' AND NOT e.of_draft';
  return `(${inWorkspace}${published} AND e.target_id IN ${visible} AND (e.collection_id IS NULL OR e.collection_id IN ${visible})
    AND (NOT e.is_private OR e.actor_id = ${escapeLiteral(actor.userId)}))`;
}

function queryEvaluationRuns({ db, actor }: Context): SelectQueryBuilder<EvaluationRun> {
  return db.createQueryBuilder(EvaluationRun, 'e').where(visibleEvaluation(actor));
}

export async function getEvaluationRun(ctx: Context, id: string): Promise<EvaluationRun> {
  const found = await queryEvaluationRuns(ctx)
    .andWhere({ id: requireId(id, 'evaluation run') })
    .getOne();
  if (!found) throw notFound('evaluation run');
  return found;
}

export async function listEvaluationRuns(
  ctx: Context,
  filter: EvaluationFilter,
): Promise<Page<EvaluationRun>> {
  const query = queryEvaluationRuns(ctx);
  if (filter.evaluation)
    query.andWhere({ evaluationId: (await findDefinition(ctx, 'evaluation', filter.evaluation)).id });
  if (filter.target) query.andWhere({ targetId: await findRunnableId(ctx, filter.target) });
  return paginate(query, filter);
}

export function describeEvaluationRuns(
  { db, actor }: Context,
  ids: readonly string[],
): Promise<EvaluationProgress[]> {
  return runSql<EvaluationProgress>(
    db.manager,
    `SELECT e.id, target.name AS target, saved.name AS evaluation, cases.*,
       EXISTS (SELECT FROM evaluation_cases one JOIN run_calls c ON c.run_id = one.run_id
               WHERE one.evaluation_run_id = e.id AND ${CHARGED_AS_RESERVED}) AS "costIsReserved"
     FROM evaluation_runs e JOIN definitions target ON target.id = e.target_id
     LEFT JOIN definitions saved ON saved.id = e.evaluation_id AND saved.deleted_at IS NULL AND ${visibleDefinition('saved', actor)},
     LATERAL (SELECT count(*) FILTER (WHERE status = 'passed')::int AS "passedCases",
                count(*) FILTER (WHERE status = 'failed')::int AS "failedCases",
                count(*) FILTER (WHERE capped)::int AS "cappedCases"
              FROM evaluation_cases WHERE evaluation_run_id = e.id) cases
     WHERE e.id = ANY($1) AND ${visibleEvaluation(actor)}`,
    [ids],
  );
}

export function followEvaluations(follower: Follower): AsyncGenerator<{ revision: string }> {
  return followChanges(
    follower,
    topics.evaluations(follower.context.actor.workspaceId),
    async ({ db, actor }) => {
      const summary = await oneRow<{ revision: string }>(
        db.manager,
        `SELECT md5(concat(
         (SELECT sum(hashtextextended(concat(e.id, c.number, c.status), 0)) FROM evaluation_runs e
          JOIN evaluation_cases c ON c.evaluation_run_id = e.id WHERE e.ended_at IS NULL AND ${visibleEvaluation(actor)}),
         (SELECT e.id FROM evaluation_runs e WHERE ${visibleEvaluation(actor)} ORDER BY e.created_at DESC LIMIT 1))) AS revision`,
      );
      return summary;
    },
  );
}
