import {
  approvalOf,
  type ApprovalOptions,
  asGroup,
  type Audience,
  type Ballot,
  computesPeople,
  groupIn,
  NoApprovers,
  ROLES,
  splitPeople,
  type Step,
  WHOLE_STEP,
  withAdminsForComputed,
  type WorkRef,
} from '@forge/domain';
import { inGroup } from '../access/groups';
import type { Approval } from './approval-entity';
import type { RunTransaction } from './transaction';

// The SQL here is over an approval `a`, and follows the rules of the domain's `deciding.ts`.

/** The members `m` who can approve anything. */
export const ABLE = `memberships m WHERE m.workspace_id = a.workspace_id AND m.role <> 'viewer'`;

/** The absence `away` has begun, and has not ended. */
export const IS_AWAY = 'away.starts_at <= now() AND now() < away.ends_at';

const rank = (role: string): string => `array_position('{${ROLES.join()}}'::text[], ${role}::text)`;
const notBarred = (userId: string): string =>
  `(a.allow_self OR ${userId} <> ALL(a.requester_id || a.behind_ids))`;

/** How many could yet approve it, up to its quorum. A stand-in takes one of these places, and adds none. */
const COUNT_ABLE = `(SELECT count(*)::int FROM (
  SELECT FROM ${ABLE} AND ${notBarred('m.user_id')} AND m.user_id <> ALL(a.counted_ids) AND (m.user_id = ANY(a.approver_ids)
    OR ${rank('m.role')} >= least(${rank('a.approver_role')}, CASE WHEN a.ask_admins THEN ${rank("'admin'")} END)
    OR EXISTS (SELECT FROM member_groups g
      WHERE g.workspace_id = a.workspace_id AND g.name = ANY(a.approver_groups) AND ${inGroup('m.user_id')}))
  LIMIT a.quorum) able)`;

/** A workspace always has an owner, so most approvals need no counting. */
export const TOO_FEW = `((a.quorum > 1 OR NOT a.allow_self OR NOT a.ask_admins)
  AND ${COUNT_ABLE} < a.quorum - json_array_length(a.votes))`;

/** The columns that `describeAudience` takes. */
export const AUDIENCE_IN_WORDS = `a.approver_groups AS groups, a.approver_role AS role, a.ask_admins AS admins, ARRAY(
  SELECT u.name || coalesce(' (away: ' || other.name || ' stands in)', '') FROM users u
  LEFT JOIN absences away ON (away.workspace_id, away.user_id) = (a.workspace_id, u.id) AND a.status = 'pending'
    AND ${IS_AWAY} AND ${notBarred('away.stand_in_id')}
  LEFT JOIN users other ON other.id = away.stand_in_id
  WHERE u.id = ANY(a.approver_ids) AND ${notBarred('u.id')} ORDER BY u.name) AS names`;

export async function countAble(tx: RunTransaction, { audience, ...ballot }: Ballot): Promise<number> {
  const { userIds, groups, role, admins } = audience;
  const { quorum, allowSelf, requesterId, behindIds, countedIds } = ballot;
  const [row] = await tx.query<{ able: number }>(
    `SELECT ${COUNT_ABLE} AS able
     FROM (VALUES ($1::uuid, $2::uuid[], $3::text[], $4::text, $5::boolean, $6::int, $7::boolean, $8::uuid, $9::uuid[], $10::uuid[]))
       a (workspace_id, approver_ids, approver_groups, approver_role, ask_admins, quorum, allow_self, requester_id, behind_ids, counted_ids)`,
    [
      tx.tree.workspaceId,
      userIds,
      groups,
      role,
      admins,
      quorum,
      allowSelf,
      requesterId,
      behindIds,
      countedIds,
    ],
  );
  return row?.able ?? 0;
}

interface Resolved {
  audience: Audience;
  /** The entries that name no group, and no member who can approve. */
  unknown: string[];
}

export async function resolvePeople(tx: RunTransaction, people: string[]): Promise<Resolved> {
  const { emails, groups, role } = splitPeople(people);
  const found = await tx.query<{ entry: string; userId: string | null }>(
    `SELECT u.email AS entry, u.id AS "userId" FROM users u JOIN memberships m ON m.user_id = u.id
     WHERE m.workspace_id = $1 AND m.role <> 'viewer' AND u.email = ANY($2)
     UNION ALL SELECT $4 || name, NULL FROM member_groups WHERE workspace_id = $1 AND name = ANY($3)`,
    [tx.tree.workspaceId, emails, groups, asGroup('')],
  );
  const known = new Set(found.map(({ entry }) => entry));
  // In one order, so that equal audiences compare as equal.
  const userIds = found.flatMap(({ userId }) => userId ?? []).sort();
  return {
    audience: { userIds, groups: groups.toSorted(), role, admins: false },
    unknown: [...emails, ...groups.map(asGroup)].filter((entry) => !known.has(entry)),
  };
}

export function whyUnknown(entry: string): string {
  return groupIn(entry) === undefined
    ? 'not a member of this workspace who can approve'
    : 'not a group of this workspace';
}

/** `computed` has the template that each came from. */
export async function requireKnown(tx: RunTransaction, computed: Map<string, string>): Promise<void> {
  const [entry] = (await resolvePeople(tx, [...computed.keys()])).unknown;
  if (entry)
    throw new NoApprovers(
      `The approver ${computed.get(entry)} gave ${entry}, which is ${whyUnknown(entry)}.`,
    );
}

/** A step's approval, with the people that its own question, which comes before any other, worked out. */
export async function readApprovalOptions(
  tx: RunTransaction,
  step: Step,
  { runId, visit }: WorkRef,
): Promise<ApprovalOptions | undefined> {
  const options = approvalOf(step);
  if (!options || !computesPeople(options)) return options;
  const [asked] = await tx.query<Pick<Approval, 'computed'>>(
    `SELECT computed FROM approvals WHERE (run_id, visit, item) = ($1, $2, ${WHOLE_STEP}) AND kind = 'step'`,
    [runId, visit],
  );
  return withAdminsForComputed({ ...options, ...asked?.computed });
}
