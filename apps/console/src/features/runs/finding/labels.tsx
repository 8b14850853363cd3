import { type FilterParams, type Json, LABEL_PARAM, type Labels } from '@forge/domain';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import classes from './finding.module.css';

interface Props {
  labels: Json;
  /** The filters that a click keeps. */
  within?: FilterParams;
  /** Default: all. */
  most?: number;
}

/** Each leads to the runs that have it. */
export function RunLabels({ labels, within, most = Infinity }: Props): ReactNode {
  const entries = Object.entries((labels ?? {}) as Labels);
  if (entries.length === 0) return null;
  return (
    <div className={classes.labels}>
      {entries.slice(0, most).map(([name, value]) => (
        <Link
          key={name}
          to="/runs"
          search={{ ...within, [LABEL_PARAM + name]: value }}
          preload={false}
          title={`Runs with ${name}: ${value}`}
          className={classes.label}
        >
          <span>{name}</span> {value}
        </Link>
      ))}
      {entries.length > most && <span className={classes.label}>+{entries.length - most}</span>}
    </div>
  );
}
