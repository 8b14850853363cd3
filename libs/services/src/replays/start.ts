import { ForgeError, hasDraft, LIMITS, type PinnedSet, type Pins, requireSpendCap } from '@forge/domain';
import { requireRole } from '../access/actors';
import { recordAudit } from '../audit/record';
import type { StoredDefinition } from '../definitions/entities';
import { getDefinition, subjectOf } from '../definitions/find';
import { type VersionChoice, wantedBy } from '../definitions/versions';
import { limitCalls, openSharedCap } from '../journal/shared-caps';
import { runsOfRecord } from '../journal/record';
import { isRealRun } from '../journal/real-runs';
import { deliverSoon, post } from '../platform/outbox';
import type { Context } from '../platform/platform';
import { insertRow } from '../platform/rows';
import { runSql } from '../platform/sql';
import { topics } from '../platform/topics';
import { visibleRun } from '../runs/find';
import { requireCouldStart } from '../runs/may-start';
import { pinDefinitions } from '../runs/pinning';
import { Replay } from './entities';
import { getReplay } from './find';

interface ReplayRequest extends VersionChoice {
  /** An agent's or a workflow's. */
  name: string;
  /** How many of its newest runs. */
  last?: number | null;
  /** The most that new replies of models may cost. With 0, none is asked for. */
  spendUsd?: number | null;
}

/** All that is settled before a replay starts. */
interface PreparedReplay {
  target: StoredDefinition;
  pinned: PinnedSet;
  /** Newest first. */
  sourceIds: string[];
  /** Null where a model has no price, and its calls are counted instead. */
  capUsd: number | null;
}

/** Runs of what was published that have ended, clean-up and all. What an agent did outside Forge for an issue left no steps to replay. */
async function findSources({ db, actor }: Context, definitionId: string, count: number): Promise<string[]> {
  const sources = await runSql<{ id: string }>(
    db.manager,
    `SELECT id FROM (
       SELECT r.id, r.created_at FROM runs r
       WHERE r.definition_id = $1 AND r.part IS NULL AND ${isRealRun('r')} AND r.ended_at IS NOT NULL
         AND coalesce(r.dispatch_path, '') NOT IN ('webhook', 'claim') AND ${visibleRun('r', actor)}
       ORDER BY r.created_at DESC, r.id DESC OFFSET 0) source
     WHERE NOT EXISTS (
       SELECT FROM runs below WHERE below.id = ANY(ARRAY${runsOfRecord('source.id')})
         AND (below.ended_at IS NULL OR ${visibleRun('below', actor)} IS NOT TRUE) OFFSET 0)
     ORDER BY created_at DESC, id DESC LIMIT $2`,
    [definitionId, count],
  );
  return sources.map(({ id }) => id);
}

function capOf(pinned: PinnedSet, { id, name }: StoredDefinition, wanted: number | null): number | null {
  if (wanted === 0) return 0;
  const field = 'spendUsd';
  if (wanted !== null) requireSpendCap(wanted, field);
  const why = pinned
    .modelsFrom(pinned.byId(id))
    .map((model) => model && pinned.models.whyUnpriced(model))
    .find(Boolean);
  if (!why) return wanted ?? LIMITS.defaultReplayUsd;
  if (wanted === null) return null;
  throw new ForgeError('BAD_INPUT', `The spend cap cannot be enforced on ${name}: ${why}`, { field });
}

/** Checks the request, and changes nothing. */
export async function prepareReplay(ctx: Context, request: ReplayRequest): Promise<PreparedReplay> {
  requireRole(ctx.actor, 'builder');
  const last = request.last ?? LIMITS.defaultReplayRuns;
  if (!Number.isInteger(last) || last < 1 || last > LIMITS.runsPerReplay)
    throw new ForgeError('BAD_INPUT', `Replay 1 to ${LIMITS.runsPerReplay} runs.`, { field: 'last' });

  const target = await getDefinition(ctx, { name: request.name, drafts: request.draft });
  const pinned = await pinDefinitions(ctx, target, wantedBy(request) ?? target.latestVersion);
  for (const { name } of pinned.reachableFrom(pinned.byId(target.id)))
    await requireCouldStart(
      ctx.db.manager,
      ctx.actor,
      pinned.get('runnable', name).definitionId,
      pinned.pins,
    );
  const capUsd = capOf(pinned, target, request.spendUsd ?? null);
  return { target, pinned, capUsd, sourceIds: await findSources(ctx, target.id, last) };
}

export async function startReplay(ctx: Context, request: ReplayRequest): Promise<Replay> {
  const { actor } = ctx;
  const { target, pinned, sourceIds, capUsd } = await prepareReplay(ctx, request);
  const { version } = pinned.get('runnable', target.name);
  const message = await ctx.db.transaction(async (manager) => {
    const id = await openSharedCap(manager, actor.workspaceId, capUsd);
    if (!capUsd) await limitCalls(manager, id, capUsd === 0 ? 0 : LIMITS.replayModelCalls);
    await insertRow(manager, Replay, {
      id,
      workspaceId: actor.workspaceId,
      actorId: actor.userId,
      actorRole: actor.role,
      targetId: target.id,
      version,
      ofDraft: hasDraft(pinned.pins),
      pins: pinned.pins,
      ...(sourceIds.length > 0 ? { status: 'running' } : { status: 'finished', endedAt: new Date() }),
    });
    // The lock keeps a run from being deleted just now, and leaves out one that has been.
    await runSql(
      manager,
      `INSERT INTO replay_cases (replay_id, number, source_id)
       SELECT $1, number, id FROM unnest($2::uuid[]) WITH ORDINALITY source(id, number) JOIN runs r USING (id) FOR KEY SHARE OF r`,
      [id, sourceIds],
    );
    await recordAudit(manager, actor, {
      action: 'replay.started',
      subject: subjectOf(target),
      details: { replay: id, version, runs: sourceIds.length },
    });
    return post(manager, { kind: 'replay', runId: id });
  });
  deliverSoon(ctx, message);
  ctx.wakeups.notify(topics.replays(actor.workspaceId));
  return getReplay(ctx, message.runId);
}

/** Whether a replay of the same that began now would run the same versions of everything. */
export async function isReplayCurrent(
  ctx: Context,
  { targetId: id, ofDraft, version, pins }: Replay,
): Promise<boolean> {
  const versionsIn = ({ definitions }: Pins): string =>
    Object.values(definitions)
      .map(({ versionId }) => versionId)
      .sort()
      .join();
  try {
    return (
      versionsIn((await pinDefinitions(ctx, { id, name: '' }, ofDraft ? 'draft' : version)).pins) ===
      versionsIn(pins)
    );
  } catch (error) {
    if (error instanceof ForgeError) return false;
    throw error;
  }
}
