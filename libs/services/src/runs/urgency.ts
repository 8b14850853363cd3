// Urgency is SQL for a time, so that a list can page by it. What has no deadline is put decades ahead, oldest first.

const DECADES = `interval '400000 hours'`;

/** Of the approval `a`: when it escalates or expires. `approvals_by_urgency` has these very words, and an index needs the zone. */
export const APPROVAL_URGENCY = `coalesce(a.escalates_at, a.deadline, timezone('UTC', timezone('UTC', a.created_at) + ${DECADES}))`;

/** Of the run `r`: that of its most urgent question. A run that asks nothing comes after all that do. */
export const RUN_URGENCY = `coalesce(
  (SELECT min(${APPROVAL_URGENCY}) FROM approvals a WHERE a.root_id = r.id AND a.status = 'pending'),
  r.created_at + 2 * ${DECADES})`;
