import {
  type Approver,
  COPILOT,
  type Decider,
  placesOf,
  placeToApprove,
  type Refusal,
  whyNotReassignable,
} from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { groupsOf } from '../access/groups';
import { type Approval, audienceOf, ballotOf } from '../journal/approval-entity';
import { IS_AWAY } from '../journal/approvers';
import type { Actor } from '../platform/platform';
import { runSql } from '../platform/sql';

const NOT_FOR_AGENTS = 'Only a person decides an approval, and this key is tied to an agent.';
const NOT_FOR_ACCOUNTS = 'Only a person decides an approval, and this is a service account.';

export type ActingDecider = Actor & Decider;

/** SQL for a member's `standsInFor`. Both arguments are SQL. */
export function standsInFor(workspaceId: string, userId: string): string {
  return `ARRAY(
    SELECT json_build_object('userId', absent.id, 'name', absent.name, 'role', held.role,
      'groups', ${groupsOf('away.workspace_id', 'away.user_id')})
    FROM absences away JOIN memberships held USING (workspace_id, user_id) JOIN users absent ON absent.id = away.user_id
    WHERE (away.workspace_id, away.stand_in_id) = (${workspaceId}, ${userId}) AND ${IS_AWAY} ORDER BY away.created_at)`;
}

/** The actor with their groups, and those for whom they stand in, as of now. */
export async function asDecider(manager: EntityManager, actor: Actor): Promise<ActingDecider> {
  const [now] = await runSql<Pick<Decider, 'groups' | 'standsInFor'>>(
    manager,
    `SELECT ${groupsOf('$1', '$2')} AS groups, ${standsInFor('$1', '$2')} AS "standsInFor"`,
    [actor.workspaceId, actor.userId],
  );
  return { ...actor, standsInFor: [], ...now };
}

/** Nobody but its person answers Forge. */
function facing(decider: ActingDecider, { source }: Approval): ActingDecider {
  return source === COPILOT ? { ...decider, standsInFor: [] } : decider;
}

export function whyNotAPerson({ agent, isServiceAccount }: Actor): string | undefined {
  if (agent) return NOT_FOR_AGENTS;
  return isServiceAccount ? NOT_FOR_ACCOUNTS : undefined;
}

function explain(refusal: Refusal, { userId }: Decider, approval: Approval): string {
  const needs = `It needs ${approval.quorum - approval.votes.length} more.`;
  switch (refusal) {
    case 'notAddressed':
      return 'This approval is addressed to other people.';
    case 'starter':
      return approval.requesterId === userId
        ? 'You started this run, so someone else must approve it.'
        : 'You made the key or set up the trigger that started this run, or took the run over, so someone else must approve it.';
    case 'counted':
      return `${hasVoted(userId, approval) ? 'You have approved this' : 'Your stand-in has approved this for you'}. ${needs}`;
    case 'standsInForStarter':
      return 'You stand in for someone who started this run and may not approve it, so someone else must.';
    case 'standsInForCounted':
      return `You stand in for someone whose approval has been counted. ${needs}`;
  }
}

function hasVoted(userId: string, { votes }: Approval): boolean {
  return votes.some((vote) => vote.userId === userId);
}

/** In whose place their approval would count. A string says why it would not. */
export function findPlace(decider: ActingDecider, approval: Approval): Approver | string {
  const place = placeToApprove(ballotOf(approval), facing(decider, approval));
  return whyNotAPerson(decider) ?? (typeof place === 'string' ? explain(place, decider, approval) : place);
}

/** As after an edit, which starts the count again. */
export function withoutVotes(approval: Approval): Approval {
  return { ...approval, votes: [], countedIds: [] };
}

/** Why this person may not answer a pending approval with a yes; undefined if they may. One who has voted can still edit. */
export function whyNotApprove(decider: ActingDecider, approval: Approval): string | undefined {
  const place = findPlace(decider, hasVoted(decider.userId, approval) ? withoutVotes(approval) : approval);
  return typeof place === 'string' ? place : undefined;
}

/** In whose place they would answer it, with a no if not with a yes. Undefined if it is not theirs to answer. */
export function findPlaceToAnswer(decider: ActingDecider, approval: Approval): Approver | undefined {
  const place = findPlace(decider, approval);
  if (typeof place !== 'string') return place;
  return whyNotAPerson(decider) ? undefined : placesOf(audienceOf(approval), facing(decider, approval))[0];
}

export function whyNotReassign(actor: Actor, approval: Approval): string | undefined {
  if (approval.source === COPILOT) return 'Forge asks only the person who is chatting with it.';
  return whyNotAPerson(actor) ?? whyNotReassignable(ballotOf(approval), actor);
}
