import { ForgeError, type JsonObject, type Outcome, type Review, splitToolName } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { z } from 'zod';
import { lockWorkspace } from '../access/workspace-lock';
import type { StoredDefinition } from '../definitions/entities';
import { labelOf } from '../definitions/find';
import type { Approval } from '../journal/approval-entity';
import { type Joined, joinTransaction, tryAndUndo } from '../platform/joined';
import type { Actor, Context } from '../platform/platform';
import { readDefinitionText } from '../tools/definitions';
import { changedSinceRead } from '../tools/readings';
import { PROPOSING_TOOLS } from './proposals';
import type { Proposal } from './proposals/proposal';

// A proposal is worked out three times from the same frozen arguments: to ask, to show, and to carry out.

const STALE = 'It has changed since Forge read it.';

const SHOWN_AGAIN = 3;

export function asCopilot(actor: Actor, conversationId: string | null): Actor {
  return { ...actor, isOperator: false, copilot: { conversationId } };
}

async function propose(ctx: Context, name: string, args: JsonObject): Promise<Proposal> {
  const tool = PROPOSING_TOOLS.get(splitToolName(name).tool);
  if (!tool) throw new ForgeError('NOT_FOUND', `Forge no longer has the tool ${name}.`);
  const parsed = tool.args.safeParse(args);
  if (!parsed.success)
    throw new ForgeError('BAD_INPUT', `The arguments are not right:\n${z.prettifyError(parsed.error)}`);
  return tool.propose(ctx, parsed.data);
}

function proposalOf(ctx: Context, { card, args }: Approval): Promise<Proposal> {
  return propose(ctx, (card.previews[0] as { tool: string }).tool, args ?? {});
}

/** A refusal as a value, so that the transaction around it goes on. */
async function orRefusal<T>(work: Promise<T>): Promise<T | ForgeError> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof ForgeError) return error;
    throw error;
  }
}

/** What the model needs to propose again. Showing it a new version counts as a reading of that. */
async function catchUp(ctx: Context, changed: StoredDefinition[]): Promise<string> {
  const parts = ['Make your change to what is saved now, and propose again.'];
  for (const row of changed.slice(0, SHOWN_AGAIN)) {
    const { yaml, next } = await readDefinitionText(ctx, row);
    parts.push(
      `${labelOf(row)} is at version ${row.latestVersion}, which ${next ? 'begins' : 'is'}:\n${yaml}`,
    );
  }
  const rest = changed.slice(SHOWN_AGAIN).map(labelOf);
  return [...parts, ...(rest.length > 0 ? [`Also read: ${rest.join(', ')}`] : [])].join('\n');
}

type Asking = Pick<Proposal, 'review' | 'basis' | 'form'>;

/** What to ask the person. A string is for the model instead: why the proposal could not be carried out. */
export async function prepareProposal(
  ctx: Context,
  manager: EntityManager,
  name: string,
  args: JsonObject,
): Promise<Asking | string> {
  const prepared = await orRefusal(
    joinTransaction(ctx, manager, async (joined) => {
      const proposal = await propose(joined, name, args);
      const changed = await changedSinceRead(joined, proposal.subjects ?? []);
      if (changed.length > 0)
        return `Someone has changed it since you read it. ${await catchUp(joined, changed)}`;
      if (!proposal.refusal)
        await tryAndUndo(joined, manager, (trial) => proposal.carryOut(trial, proposal.form?.sample ?? {}));
      return { ...proposal, review: withRefusal(proposal.review, proposal.refusal) };
    }),
  );
  return prepared instanceof ForgeError ? prepared.message : prepared.result;
}

function withRefusal(review: Review, why: string | undefined, then: string = 'nothing is done'): Review {
  if (!why) return review;
  return { ...review, notes: [{ tone: 'bad', text: `${why} If you allow this, ${then}.` }, ...review.notes] };
}

/** While it is pending, against what is saved now. Afterwards, as it was asked. */
export async function readReview(ctx: Context, approval: Approval): Promise<Review | undefined> {
  const { review, basis } = approval.card;
  if (!review || approval.status !== 'pending') return review;
  const now = await orRefusal(proposalOf({ ...ctx, actor: asCopilot(ctx.actor, null) }, approval));
  if (now instanceof ForgeError) return withRefusal(review, now.message);
  if (now.refusal || now.basis === basis) return withRefusal(now.review, now.refusal);
  return withRefusal(now.review, STALE, 'nothing is done, and Forge proposes again from the new version');
}

/** In the transaction that spends the approval, so that it happens exactly once. `advice` is for the model. */
export async function carryOutProposal(
  ctx: Context,
  manager: EntityManager,
  approval: Approval,
): Promise<Joined<{ outcome: Outcome; advice?: string }>> {
  const refused = (why: string): Outcome => ({ type: 'refused', message: `Nothing was done. ${why}` });
  const done = await orRefusal(
    joinTransaction(ctx, manager, async (joined) => {
      await lockWorkspace(manager, ctx.actor.workspaceId);
      const proposal = await proposalOf(joined, approval);
      if (proposal.refusal) return { outcome: refused(proposal.refusal) };
      if (proposal.basis !== approval.card.basis) {
        const changed = (proposal.subjects ?? []).filter(({ updatedAt }) => updatedAt > approval.createdAt);
        return { outcome: refused(STALE), advice: await catchUp(joined, changed) };
      }
      return { outcome: await proposal.carryOut(joined, approval.formValues ?? {}) };
    }),
  );
  return done instanceof ForgeError ? { result: { outcome: refused(done.message) }, effects: [] } : done;
}
