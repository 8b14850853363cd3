import { hasRole, type Role } from '../access/roles';
import type { Audience } from './approvals';

// Each vote uses up the person who casts it and the person whose place it takes. So a quorum of N is always N different
// people in N different places, whatever is done with groups, stand-ins and reassignments in between.

export interface Approver {
  userId: string;
  name: string;
  role: Role;
  groups: string[];
  isServiceAccount?: boolean;
}

export interface Decider extends Approver {
  /** Those who are away now and chose this person. Their own stand-ins' places are not passed on. */
  standsInFor: Approver[];
}

/** What the rules need to know of a question. */
export interface Ballot {
  audience: Audience;
  quorum: number;
  allowSelf: boolean;
  requesterId: string;
  behindIds: string[];
  /** Those who have approved it as it stands, and those for whom someone has. */
  countedIds: string[];
}

/** Whether `allowSelf: false` keeps the person from approving. */
export function isSelfBarred(
  ballot: Pick<Ballot, 'allowSelf' | 'requesterId' | 'behindIds'>,
  userId: string,
): boolean {
  return !ballot.allowSelf && (userId === ballot.requesterId || ballot.behindIds.includes(userId));
}

export function canEverDecide({
  role,
  isServiceAccount,
}: Pick<Approver, 'role' | 'isServiceAccount'>): boolean {
  return hasRole(role, 'member') && !isServiceAccount;
}

function isAddressedInPerson({ userIds, groups }: Audience, person: Approver): boolean {
  return (
    canEverDecide(person) &&
    (userIds.includes(person.userId) || groups.some((group) => person.groups.includes(group)))
  );
}

/** In their own right. */
function isAddressed(audience: Audience, person: Approver): boolean {
  const byRole =
    (audience.role !== null && hasRole(person.role, audience.role)) ||
    (audience.admins && hasRole(person.role, 'admin'));
  return isAddressedInPerson(audience, person) || (byRole && canEverDecide(person));
}

/** Whose places the person could take: their own if they have one, or else those lent to them. A role is never lent. */
export function placesOf(audience: Audience, decider: Decider): Approver[] {
  if (isAddressed(audience, decider)) return [decider];
  if (!canEverDecide(decider)) return [];
  return decider.standsInFor.filter((absent) => isAddressedInPerson(audience, absent));
}

export type Refusal = 'notAddressed' | 'starter' | 'counted' | 'standsInForStarter' | 'standsInForCounted';

/** In whose place the person's approval would count, or why it would not. */
export function placeToApprove(ballot: Ballot, decider: Decider): Approver | Refusal {
  const places = placesOf(ballot.audience, decider);
  if (places.length === 0) return 'notAddressed';
  if (isSelfBarred(ballot, decider.userId)) return 'starter';
  if (ballot.countedIds.includes(decider.userId)) return 'counted';
  const allowed = places.filter(({ userId }) => !isSelfBarred(ballot, userId));
  if (allowed.length === 0) return 'standsInForStarter';
  return allowed.find(({ userId }) => !ballot.countedIds.includes(userId)) ?? 'standsInForCounted';
}

/** The ballot's `countedIds` once that approval is given. */
export function countedAfter({ countedIds }: Ballot, decider: Approver, place: Approver): string[] {
  return [...new Set([...countedIds, decider.userId, place.userId])];
}

/** Below admin, only someone who could settle it alone may choose who does. */
export function whyNotReassignable(ballot: Ballot, person: Approver): string | undefined {
  if (canEverDecide(person) && hasRole(person.role, 'admin')) return undefined;
  if (!isAddressed(ballot.audience, person))
    return 'Only an admin or one of its approvers can reassign this.';
  if (isSelfBarred(ballot, person.userId))
    return 'This run counts as started by you, so only an admin can choose who else approves it.';
  return ballot.quorum > 1
    ? `This needs ${ballot.quorum} approvals, so only an admin can reassign it.`
    : undefined;
}
