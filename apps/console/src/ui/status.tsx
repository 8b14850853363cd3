import type { ApprovalStatus, CallStatus, FailureState, RunStatus } from '@forge/domain';
import {
  Ban,
  CircleCheck,
  CircleDashed,
  CircleHelp,
  CircleMinus,
  CirclePause,
  CircleStop,
  CircleX,
  LoaderCircle,
  type LucideIcon,
  RotateCcw,
  SkipForward,
  TimerOff,
} from 'lucide-react';
import type { ReactNode } from 'react';
import classes from './status.module.css';

export type Tone = 'neutral' | 'active' | 'attention' | 'good' | 'bad';
export type Status = RunStatus | CallStatus | ApprovalStatus | Exclude<FailureState, 'open'>;

/** Each has an icon and a word as well as a colour. */
export const STATUSES: Record<Status, { label: string; tone: Tone; icon: LucideIcon }> = {
  queued: { label: 'Queued', tone: 'neutral', icon: CircleDashed },
  running: { label: 'Running', tone: 'active', icon: LoaderCircle },
  waiting: { label: 'Waiting', tone: 'attention', icon: CirclePause },
  succeeded: { label: 'Succeeded', tone: 'good', icon: CircleCheck },
  failed: { label: 'Failed', tone: 'bad', icon: CircleX },
  rejected: { label: 'Rejected', tone: 'bad', icon: Ban },
  cancelled: { label: 'Cancelled', tone: 'neutral', icon: CircleStop },
  skipped: { label: 'Skipped', tone: 'neutral', icon: SkipForward },

  retrying: { label: 'Being retried', tone: 'neutral', icon: RotateCcw },
  retried: { label: 'Retried', tone: 'neutral', icon: RotateCcw },
  recovered: { label: 'Recovered', tone: 'good', icon: RotateCcw },

  ready: { label: 'Not sent', tone: 'neutral', icon: CircleDashed },
  started: { label: 'Running', tone: 'active', icon: LoaderCircle },
  unknown: { label: 'Outcome unknown', tone: 'attention', icon: CircleHelp },
  denied: { label: 'Denied', tone: 'bad', icon: Ban },
  abandoned: { label: 'Abandoned', tone: 'neutral', icon: CircleMinus },

  pending: { label: 'Pending', tone: 'attention', icon: CirclePause },
  approved: { label: 'Approved', tone: 'good', icon: CircleCheck },
  takenAsDone: { label: 'Taken as done', tone: 'good', icon: CircleCheck },
  expired: { label: 'Expired', tone: 'neutral', icon: TimerOff },
  withdrawn: { label: 'Withdrawn', tone: 'neutral', icon: CircleMinus },
};

/** A failure that has been seen to does not look like one that is open. */
export function statusOfRun({
  status,
  failureState,
}: {
  status: RunStatus;
  failureState: FailureState | null;
}): Status {
  return failureState && failureState !== 'open' ? failureState : status;
}

export function StatusBadge({ status, label }: { status: Status; label?: string }): ReactNode {
  const { tone, icon: Icon, label: usual } = STATUSES[status];
  return (
    <span className={classes.badge} data-tone={tone}>
      <Icon className={tone === 'active' ? classes.spin : undefined} />
      {label ?? usual}
    </span>
  );
}

export function StatusIcon({ status }: { status: Status }): ReactNode {
  const { tone, icon: Icon, label } = STATUSES[status];
  return (
    <span className={classes.icon} data-tone={tone} role="img" aria-label={label} title={label}>
      <Icon className={tone === 'active' ? classes.spin : undefined} />
    </span>
  );
}

/** A word about a thing, such as "Utility". */
export function Tag({ tone = 'neutral', children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <span className={classes.badge} data-tone={tone}>
      {children}
    </span>
  );
}
