import { Group, Text, Title } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import classes from './page.module.css';

interface PageProps {
  /** Also the tab's title. */
  title: string;
  description?: ReactNode;
  /** A link to the page above this one. */
  parent?: ReactNode;
  /** Beside the title. */
  badge?: ReactNode;
  actions?: ReactNode;
  /** Default: normal. */
  width?: 'narrow' | 'normal' | 'full';
  children: ReactNode;
}

export function Page({ title, description, parent, badge, actions, width, children }: PageProps): ReactNode {
  useDocumentTitle(`${title} · Forge`);
  return (
    <div className={classes.page} data-width={width}>
      <Group justify="space-between" align="start" gap="sm">
        <div className={classes.heading}>
          <Group gap="xs" mih={36}>
            {parent && (
              <nav aria-label="Breadcrumb" className={classes.parent}>
                {parent} <ChevronRight />
              </nav>
            )}
            <Title order={1}>{title}</Title>
            {badge}
          </Group>
          {description && (
            <Text size="sm" c="dimmed">
              {description}
            </Text>
          )}
        </div>
        {actions && <Group gap="xs">{actions}</Group>}
      </Group>
      {children}
    </div>
  );
}

interface SectionProps {
  title: string;
  description?: ReactNode;
  children: ReactNode;
}

export function Section({ title, description, children }: SectionProps): ReactNode {
  return (
    <section aria-label={title}>
      <Title order={2}>{title}</Title>
      <Text size="sm" c="dimmed" mb="xs">
        {description}
      </Text>
      {children}
    </section>
  );
}

/** A small caption over a value. */
export function Labelled({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <div role="group" aria-label={label} className={classes.labelled}>
      <div className={classes.label}>{label}</div>
      {children}
    </div>
  );
}
