import { hash } from 'node:crypto';
import { COPILOT, hasDraft, identityOfCase, type ScoredCase } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { recordAudit } from '../audit/record';
import { subjectOf } from '../definitions/find';
import { openSharedCap } from '../journal/shared-caps';
import { deliverSoon, post } from '../platform/outbox';
import type { Context } from '../platform/platform';
import { insertRow } from '../platform/rows';
import { runSql } from '../platform/sql';
import { topics } from '../platform/topics';
import { EvaluationRun } from './entities';
import { getEvaluationRun } from './find';
import { type EvaluationRequest, prepareEvaluation } from './prepare';

async function insertCases(manager: EntityManager, id: string, cases: ScoredCase[]): Promise<void> {
  const seen = new Map<string, number>();
  const keys = cases.map((given) => {
    const key = hash('sha1', identityOfCase(given));
    seen.set(key, (seen.get(key) ?? 0) + 1);
    return `${key}/${seen.get(key)}`;
  });
  await runSql(
    manager,
    `INSERT INTO evaluation_cases (evaluation_run_id, number, key, given)
     SELECT $1, number, key, given::json FROM unnest($2::text[], $3::text[]) WITH ORDINALITY c(key, given, number)`,
    [id, keys, cases.map((given) => JSON.stringify(given))],
  );
}

export async function startEvaluation(ctx: Context, request: EvaluationRequest): Promise<EvaluationRun> {
  const { actor } = ctx;
  const { saved, target, collection, settings, pinned, judge, cases, ignoredColumns } =
    await prepareEvaluation(ctx, request);
  const { scorers, concurrency, timeout, sideEffects, approvals, stubs, spendUsd = null } = settings;
  const { version, document } = pinned.get('runnable', target.name);
  const message = await ctx.db.transaction(async (manager) => {
    const id = await openSharedCap(manager, actor.workspaceId, spendUsd);
    await insertRow(manager, EvaluationRun, {
      id,
      workspaceId: actor.workspaceId,
      actorId: actor.userId,
      actorRole: actor.role,
      evaluationId: saved?.id,
      targetId: target.id,
      collectionId: collection?.id,
      version,
      judge,
      pins: pinned.pins,
      ofDraft: hasDraft(pinned.pins),
      settings: { scorers, concurrency, timeout, sideEffects, approvals, stubs, ignoredColumns },
      isPrivate:
        target.name === COPILOT || collection?.visibility === 'private' || pinned.readsPrivately(document),
      status: 'running',
      caseCount: cases.length,
    });
    await insertCases(manager, id, cases);
    const details = { evaluationRun: id, cases: cases.length, sideEffects: sideEffects ?? false };
    await recordAudit(manager, actor, {
      action: 'evaluation.started',
      subject: subjectOf(saved ?? target),
      details,
    });
    return post(manager, { kind: 'evaluate', runId: id });
  });
  deliverSoon(ctx, message);
  ctx.wakeups.notify(topics.evaluations(actor.workspaceId));
  return getEvaluationRun(ctx, message.runId);
}
