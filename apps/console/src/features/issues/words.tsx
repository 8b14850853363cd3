import type { IssuePriority, IssueStatus } from '@forge/domain';
import type { ReactNode } from 'react';
import { Tag, type Tone } from '../../ui/status';

export const STATUS_NAMES: Record<IssueStatus, string> = {
  todo: 'To do',
  inProgress: 'In progress',
  done: 'Done',
  cancelled: 'Cancelled',
};
export const PRIORITY_NAMES: Record<IssuePriority, string> = {
  urgent: 'Urgent',
  high: 'High',
  normal: 'Normal',
  low: 'Low',
};

const TONES: Record<IssueStatus, Tone> = {
  todo: 'neutral',
  inProgress: 'active',
  done: 'good',
  cancelled: 'neutral',
};

export function choicesOf(names: Record<string, string>): { value: string; label: string }[] {
  return Object.entries(names).map(([value, label]) => ({ value, label }));
}

export function IssueStatusTag({ status }: { status: IssueStatus }): ReactNode {
  return <Tag tone={TONES[status]}>{STATUS_NAMES[status]}</Tag>;
}
