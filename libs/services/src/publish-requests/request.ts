import { isDeepStrictEqual } from 'node:util';
import { ForgeError, formatProblem, isError, PUBLISH_REQUEST } from '@forge/domain';
import { findUsers } from '../access/accounts';
import { recordAudit } from '../audit/record';
import { changeDefinitions } from '../definitions/changing';
import { labelOf, subjectOf } from '../definitions/find';
import { checkPublishing, getCandidates, requirePublishable, type VersionRef } from '../definitions/publish';
import { startOf } from '../journal/plan';
import { post } from '../platform/outbox';
import type { Context } from '../platform/platform';
import { topics } from '../platform/topics';
import { composeRun, insertRun } from '../runs/compose';
import { listOpenRequests } from './find';
import { isDone } from './settle';
import { pinWorkflow, type Requested } from './workflow';

/** Asks the admins to publish and trust exactly these versions. Asking twice asks once, and asking for others withdraws the earlier request. */
export async function requestPublishing(
  ctx: Context,
  input: { items: VersionRef[]; note?: string | null },
): Promise<{ runId: string }> {
  const { actor } = ctx;
  const [{ email } = {}] = await findUsers(ctx, [actor.userId]);
  const notify = email ? [{ to: email, on: ['finished' as const] }] : null;
  const asked = await changeDefinitions(ctx, async (manager) => {
    const candidates = await getCandidates(ctx, manager, input.items);
    requirePublishable(candidates);
    if (candidates.every(isDone)) throw new ForgeError('BAD_INPUT', 'That is published and trusted already.');
    const problems = (await checkPublishing(ctx, manager, candidates)).filter(isError);
    if (problems[0])
      throw new ForgeError('INVALID_DEFINITION', `Nobody was asked. ${formatProblem(problems[0])}`, {
        problems,
      });
    const items = candidates.map(({ row, version }) => ({ id: row.id, version: version.version }));
    const open = await listOpenRequests(manager, actor.workspaceId);
    const same = open.find((request) => isDeepStrictEqual(request.input.items, items));
    if (same) return { runId: same.runId, posted: [] };

    const named = candidates.map(({ row, version }) => `${labelOf(row)} (version ${version.version})`);
    const subject = new Intl.ListFormat('en-GB').format(named);
    const question = `${actor.name} asks to publish and trust ${subject}.`;
    const requested: Requested = {
      message: [question, input.note?.trim()].filter(Boolean).join('\n\n'),
      subject,
      items,
    };
    const pinned = await pinWorkflow(manager, actor);
    const run = {
      ...composeRun(actor, pinned, PUBLISH_REQUEST, { input: requested }),
      notify,
      privateTo: actor.userId,
    };
    const stored = await insertRun(manager, run);
    for (const { row, version } of candidates) {
      const details = { version: version.version, runId: run.id };
      await recordAudit(manager, actor, {
        action: 'definition.publishRequested',
        subject: subjectOf(row),
        details,
      });
    }
    return {
      runId: run.id,
      posted: stored ? [await post(manager, startOf(stored, pinned.byId(run.definitionId)))] : [],
    };
  });
  ctx.wakeups.notify(topics.runs(actor.workspaceId));
  return asked;
}
