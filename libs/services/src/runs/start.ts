import { ForgeError, type PinnedSet, type Runnable, withLoneFile } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { requireRole } from '../access/actors';
import type { StoredDefinition } from '../definitions/entities';
import { getDefinition } from '../definitions/find';
import { type VersionChoice, type Wanted, wantedBy } from '../definitions/versions';
import type { Run } from '../journal/entities';
import { startOf } from '../journal/plan';
import { faultPoint } from '../platform/fault-points';
import { requireLine } from '../platform/input';
import { deliverSoon, post } from '../platform/outbox';
import type { Context } from '../platform/platform';
import { topics } from '../platform/topics';
import { composeRun, insertRun, type NewRun, type RunValues } from './compose';
import { filesToGive } from './files';
import { queryRuns } from './find';
import { pinDefinitions, requireEnforceableCaps } from './pinning';

interface StartInput extends RunValues, VersionChoice {
  name: string;
  idempotencyKey?: string | null;
  /** Uploads, or files of runs that the actor can see, to give it. */
  fileIds?: string[] | null;
}

function keyIsUsed(): ForgeError {
  return new ForgeError('CONFLICT', 'That idempotency key has been used. Choose another.');
}

export async function startRun(ctx: Context, input: StartInput): Promise<Run> {
  requireRole(ctx.actor, 'member');
  const target = await getDefinition(ctx, { name: input.name, drafts: input.draft });
  const key = input.idempotencyKey ?? null;
  const idempotencyKey = key === null ? null : requireLine(key, 'idempotencyKey', 255);
  // Looked for first, so that a repeat gets its run even if the definition has changed since.
  const first = await findByKey(ctx, target.id, idempotencyKey);
  if (first && first.ofDraft !== Boolean(input.draft)) throw keyIsUsed();
  if (first) return first;

  const pinned = await pinForStart(ctx, target, wantedBy(input));
  const files = await filesToGive(ctx, input.fileIds);
  const vars = withLoneFile(
    pinned.byId(target.id).variables,
    input.vars ?? {},
    files.map(({ value }) => value),
  );
  await faultPoint(ctx.settings, 'run.accepting', ctx.actor.workspaceId);
  return acceptRun(ctx, pinned, {
    ...composeRun(ctx.actor, pinned, target.name, { vars, input: input.input, labels: input.labels, files }),
    idempotencyKey,
  });
}

export async function pinForStart(
  ctx: Context,
  target: Pick<StoredDefinition, 'id' | 'name'>,
  version?: Wanted,
): Promise<PinnedSet> {
  const pinned = await pinDefinitions(ctx, target, version);
  const definition: Runnable = pinned.byId(target.id);
  if (definition.role === 'utility') {
    throw new ForgeError(
      'BAD_INPUT',
      `${target.name} is a utility: only other agents and workflows start it.`,
    );
  }
  requireEnforceableCaps(pinned, definition);
  return pinned;
}

interface AcceptHooks {
  /** Sends the start, in place of sending it at once. */
  deliver?: typeof deliverSoon;
  before?: (manager: EntityManager) => Promise<void>;
  after?: (manager: EntityManager) => Promise<void>;
}

/** Once this commits the run will happen: if Temporal cannot be told now, the sweep tells it later. */
export async function acceptRun(
  ctx: Context,
  pinned: PinnedSet,
  newRun: NewRun,
  hooks: AcceptHooks = {},
): Promise<Run> {
  const accepted = await ctx.db.transaction(async (manager) => {
    await hooks.before?.(manager);
    const run = await insertRun(manager, newRun);
    if (!run) return undefined;
    await hooks.after?.(manager);
    return { run, message: await post(manager, startOf(run, pinned.byId(run.definitionId))) };
  });
  if (!accepted) {
    const first = await findByKey(ctx, newRun.definitionId, newRun.idempotencyKey);
    if (!first) throw keyIsUsed();
    return first;
  }
  await faultPoint(ctx.settings, 'run.accepted', ctx.actor.workspaceId);
  (hooks.deliver ?? deliverSoon)(ctx, accepted.message);
  ctx.wakeups.notify(topics.runs(newRun.workspaceId));
  if (newRun.issueId) ctx.wakeups.notify(topics.issues(newRun.workspaceId));
  return accepted.run;
}

export async function findByKey(
  ctx: Context,
  definitionId: string,
  idempotencyKey: string | null,
): Promise<Run | null> {
  return idempotencyKey === null ? null : queryRuns(ctx).andWhere({ definitionId, idempotencyKey }).getOne();
}
