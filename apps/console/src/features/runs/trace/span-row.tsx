import { formatCost } from '@forge/domain';
import { ChevronRight, type LucideIcon } from 'lucide-react';
import { createContext, type ReactNode, use, useState } from 'react';
import { type Status, STATUSES, StatusIcon } from '../../../ui/status';
import { Elapsed } from '../../../ui/time';
import classes from './trace.module.css';

/** The stretch of time that the bars share, in epoch milliseconds. */
export const AxisContext = createContext({ from: 0, to: 1 });

interface Span {
  status: Status;
  startedAt: string | null;
  endedAt: string | null;
  costUsd: number | null;
}

interface Props {
  span: Span;
  depth: number;
  icon?: LucideIcon;
  name: string;
  /** The name, as a link to its details. */
  link: ReactNode;
  startsOpen?: boolean;
  /** The rows under it, which are not drawn or loaded while it is shut. */
  children?: ReactNode;
}

export function SpanRow({
  span,
  depth,
  icon: Icon,
  name,
  link,
  startsOpen = true,
  children,
}: Props): ReactNode {
  const { status, startedAt, endedAt, costUsd } = span;
  const [open, setOpen] = useState(startsOpen);
  const { from, to } = use(AxisContext);
  const share = (at: string | null): number =>
    Math.min(1, Math.max(0, ((at ? Date.parse(at) : to) - from) / (to - from)));
  return (
    <li>
      <div className={classes.row}>
        <div className={classes.name} style={{ paddingLeft: `${depth}rem` }}>
          {children ? (
            <button
              type="button"
              className={classes.toggle}
              aria-label={`What is under ${name}`}
              aria-expanded={open}
              onClick={() => setOpen(!open)}
            >
              <ChevronRight />
            </button>
          ) : (
            <span className={classes.toggle} />
          )}
          <StatusIcon status={status} />
          {Icon && <Icon />}
          {link}
        </div>
        <span className={classes.figure}>{costUsd ? formatCost(costUsd) : ''}</span>
        <span className={classes.figure}>
          <Elapsed from={startedAt} to={endedAt} />
        </span>
        <div className={classes.track}>
          {startedAt && (
            <div
              className={classes.bar}
              data-tone={STATUSES[status].tone}
              data-call={Icon && ''}
              style={{
                left: `${100 * share(startedAt)}%`,
                width: `${100 * (share(endedAt) - share(startedAt))}%`,
              }}
            />
          )}
        </div>
      </div>
      {children && open && <ul>{children}</ul>}
    </li>
  );
}

/** A row with no time of its own. */
export function RemarkRow({ depth, children }: { depth: number; children: ReactNode }): ReactNode {
  return (
    <li className={classes.remark} style={{ paddingLeft: `${depth + 2}rem` }}>
      {children}
    </li>
  );
}
