import { isDeepStrictEqual } from 'node:util';
import {
  ForgeError,
  innerStepsOf,
  type PinnedSet,
  type ReusedVisit,
  type Step,
  stepsOf,
  whyNotReusable,
} from '@forge/domain';
import { unlimited } from '../access/actors';
import { queryDefinitions } from '../definitions/find';
import type { Run } from '../journal/entities';
import type { Context } from '../platform/platform';
import { idsIn } from '../runs/may-start';
import { pinForStart } from '../runs/start';
import { surveyTakeover } from '../runs/takeover';
import type { Source } from './source';

// Which versions a retry may use.

export async function pinCurrent(ctx: Context, run: Run): Promise<PinnedSet> {
  const target = await queryDefinitions(ctx.db.manager, ctx.actor, { drafts: run.ofDraft })
    .andWhere({ id: run.definitionId })
    .getOne();
  if (!target) throw new ForgeError('NOT_FOUND', 'The agent or workflow of this run has been deleted.');
  // The draft may have been published since.
  if (run.ofDraft) return pinForStart(ctx, target, 'draftOrLatest');
  // A run that asked for an edit which is not trusted yet does not go back to the version before that.
  const isAhead = run.version > (target.trustedVersion ?? Infinity);
  return pinForStart(ctx, target, isAhead ? target.latestVersion : null);
}

export async function requireUsable(ctx: Context, pinned: PinnedSet): Promise<PinnedSet> {
  const ids = idsIn(pinned.pins);
  const usable = await queryDefinitions(ctx.db.manager, unlimited(ctx.actor), { drafts: true })
    .andWhere('d.id = ANY(:ids)', { ids })
    .getCount();
  if (usable === ids.length) return pinned;
  throw new ForgeError('FORBIDDEN', 'This run used something that has been deleted, or that you cannot use.');
}

export async function requireReusable(
  { db }: Context,
  { run, pinned, point }: Source,
  current: PinnedSet,
): Promise<void> {
  const { items, parts } = await surveyTakeover(db.manager, run.id, point);
  const { name } = pinned.byId(run.definitionId);
  const [before, now] = [pinned.get('runnable', name), current.get('runnable', name)];
  const whyNot = (
    runId: string,
    lists: (Step[] | undefined)[],
    reused: ReusedVisit[],
    from?: string,
  ): string | undefined => {
    const [was = [], is] = lists;
    // A branch that is gone is not run, and one that is the same can end as it ended.
    if (!is || (from === undefined && isDeepStrictEqual(was, is))) return undefined;
    return whyNotReusable(was, is, reused, from, {
      gainsTrust: now.trusted && !before.trusted,
      reusesItems: items.some((item) => item.runId === runId),
    });
  };
  const documents = [before.document, now.document];
  const why = [
    whyNot(run.id, documents.map(stepsOf), point.reused, point.stepId),
    ...parts.map((part) =>
      whyNot(
        part.run.id,
        documents.map((document) => innerStepsOf(document, part.run.part)),
        part.point?.reused ?? part.visits,
        part.point?.stepId,
      ),
    ),
  ].find(Boolean);
  if (!why) return;
  throw new ForgeError(
    'BAD_INPUT',
    `The current version cannot go on from ${point.stepId}. ${why} ` +
      'Retry from an earlier step or with the version that the run had, or start a new run.',
    { field: 'from' },
  );
}
