import { isDeepStrictEqual } from 'node:util';
import { type Audience, firstLine, ForgeError, spellPerson } from '@forge/domain';
import { requireRole } from '../access/actors';
import { recordAudit } from '../audit/record';
import { Approval, audienceOf, ballotOf, columnsOfAudience } from '../journal/approval-entity';
import { auditDetailsOf, auditSubjectOf, tellFeatures, updateApproval } from '../journal/approvals';
import { countAble, resolvePeople, whyUnknown } from '../journal/approvers';
import { inRunTree } from '../journal/in-run-tree';
import type { RunTransaction } from '../journal/transaction';
import { withoutNul } from '../platform/input';
import type { Actor, Context } from '../platform/platform';
import { getRow } from '../platform/rows';
import { requireOpen } from './decide';
import { asDecider, whyNotReassign } from './deciders';
import { getApproval } from './find';

interface Reassignment {
  id: string;
  /** Email addresses, roles and `group:NAME`. */
  to: string[];
  comment?: string | null;
}

function refuse(message: string): never {
  throw new ForgeError('BAD_INPUT', message, { field: 'to' });
}

async function requireAudience(tx: RunTransaction, to: string[]): Promise<Audience> {
  if (to.length === 0) refuse('Name someone to decide it.');
  const { audience, unknown } = await resolvePeople(tx, to);
  const [stranger] = unknown;
  if (stranger !== undefined) refuse(`"${firstLine(stranger)}" is ${whyUnknown(stranger)}.`);
  return audience;
}

async function requireEnough(tx: RunTransaction, approval: Approval, audience: Audience): Promise<void> {
  const missing = approval.quorum - approval.votes.length;
  const able = await countAble(tx, { ...ballotOf(approval), audience });
  if (able >= missing) return;
  refuse(
    [
      `It needs ${missing}${approval.votes.length > 0 ? ' more' : ''} to approve, and ${able} of these can.`,
      ...(approval.allowSelf ? [] : ['Whoever started the run cannot.']),
      ...(approval.votes.length > 0 ? ['Nobody counts twice.'] : []),
    ].join(' '),
  );
}

/** Gives an open approval to other people. Its votes, quorum, `allowSelf` and time-out stay as they are. */
export async function reassignApproval(ctx: Context, input: Reassignment): Promise<Approval> {
  const { actor } = ctx;
  requireRole(actor, 'member');
  const seen = await getApproval(ctx, input.id);
  const to = [...new Set(input.to.map((entry) => spellPerson(withoutNul(entry))))];
  const comment = input.comment?.trim() || null;

  return inRunTree(ctx, seen, async (tx) => {
    const approval = await getRow(tx.manager, Approval, { id: seen.id });
    await requireOpen(tx, approval);
    const refusal = whyNotReassign(await asDecider(tx.manager, actor), approval);
    // Whoever has passed it on may no longer do so, but a repeat of their request gets the same answer.
    if (refusal && approval.reassignedBy !== actor.userId) throw new ForgeError('FORBIDDEN', refusal);
    const audience = await requireAudience(tx, to);
    if (isDeepStrictEqual(audience, audienceOf(approval))) return approval;
    if (refusal) throw new ForgeError('FORBIDDEN', refusal);
    await requireEnough(tx, approval, audience);
    return readdress(tx, actor, approval, { audience, to, comment });
  });
}

/** Makes a reassignment that has been checked, and tells the new approvers. */
export async function readdress(
  tx: RunTransaction,
  actor: Actor,
  approval: Approval,
  { audience, to, comment }: { audience: Audience; to: string[]; comment: string | null },
): Promise<Approval> {
  const reassigned = await updateApproval(tx, approval, {
    ...columnsOfAudience(audience),
    stranded: false,
    reassignedBy: actor.userId,
    card: { ...approval.card, reassigned: { by: actor.name, at: tx.now.toISOString(), comment } },
  });
  await recordAudit(tx.manager, actor, {
    action: 'approval.reassigned',
    subject: auditSubjectOf(approval),
    details: { ...auditDetailsOf(approval), to: to.join(', '), comment: comment ?? undefined },
  });
  await tellFeatures(tx, reassigned, 'waiting');
  return reassigned;
}
