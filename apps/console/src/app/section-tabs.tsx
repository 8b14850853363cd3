import { Link, useMatches } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { SECTIONS, useEntries } from './navigation';
import classes from './sidebar.module.css';

/** Above a page of Connections or Settings: the others beside it. */
export function SectionTabs(): ReactNode {
  const group = useMatches({ select: (matches) => matches.at(-1)?.staticData.nav?.group });
  const entries = useEntries().filter((entry) => entry.group === group);
  if (!SECTIONS.some(({ label }) => label === group)) return null;
  return (
    <nav aria-label={group} className={classes.tabs}>
      {entries.map(({ to, label, icon: Icon }) => (
        <Link key={to} to={to} className={classes.link}>
          <Icon /> {label}
        </Link>
      ))}
    </nav>
  );
}
