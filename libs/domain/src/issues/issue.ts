export const OPEN_ISSUE_STATUSES = ['todo', 'inProgress'] as const;
export const ISSUE_STATUSES = [...OPEN_ISSUE_STATUSES, 'done', 'cancelled'] as const;
export type IssueStatus = (typeof ISSUE_STATUSES)[number];

export function isOpenIssue(status: IssueStatus): boolean {
  return (OPEN_ISSUE_STATUSES as readonly string[]).includes(status);
}

export const ISSUE_PRIORITIES = ['urgent', 'high', 'normal', 'low'] as const;
export type IssuePriority = (typeof ISSUE_PRIORITIES)[number];

/** What an issue's activity holds. A `summary` is how one of its runs ended. */
export const ISSUE_ENTRY_KINDS = [
  'created',
  'edited',
  'status',
  'priority',
  'assigned',
  'claimed',
  'comment',
  'summary',
] as const;
export type IssueEntryKind = (typeof ISSUE_ENTRY_KINDS)[number];
