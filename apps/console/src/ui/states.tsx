import { Button, Group, Skeleton, Stack, Text } from '@mantine/core';
import { CircleAlert, type LucideIcon, SearchX } from 'lucide-react';
import { type ReactNode, use } from 'react';
import { type ApiError, readError } from '../api/errors';
import { enterWorkspace } from '../api/workspace';
import { SessionContext } from '../app/session';
import { type ManualAddress, ManualLink } from './manual-link';
import classes from './states.module.css';
import type { Tone } from './status';

const ERROR_TITLES: Partial<Record<ApiError['code'], string>> = {
  NOT_FOUND: 'Not found',
  FORBIDDEN: 'You do not have access to this',
  RATE_LIMITED: 'Too many requests',
  UNREACHABLE: 'Forge cannot be reached',
};

export function Loading({ rows = 4 }: { rows?: number }): ReactNode {
  return (
    <Stack gap="xs" role="status" aria-label="Loading" aria-busy className={classes.loading}>
      {Array.from({ length: rows }, (_, row) => (
        <Skeleton key={row} height={40} opacity={0.6 - row * 0.1} />
      ))}
    </Stack>
  );
}

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  /** What to do next. */
  children: ReactNode;
  action?: ReactNode;
  /** Where the manual teaches this. */
  manual?: ManualAddress;
}

export function EmptyState({ icon: Icon, title, children, action, manual }: EmptyProps): ReactNode {
  return (
    <div className={classes.empty}>
      <div className={classes.icon}>
        <Icon />
      </div>
      <Text fw={600}>{title}</Text>
      <Text size="sm" c="dimmed" maw={440}>
        {children}
      </Text>
      {action && (
        <Group mt="sm" gap="xs" justify="center">
          {action}
        </Group>
      )}
      {manual && (
        <Text size="sm" mt={6}>
          <ManualLink to={manual} />
        </Text>
      )}
    </div>
  );
}

/** In place of something that could not be loaded. */
export function ErrorState({ error, onRetry }: { error: unknown; onRetry?: () => void }): ReactNode {
  const { code, message } = readError(error);
  const session = use(SessionContext);
  const missing = code === 'NOT_FOUND';
  // A link does not say which workspace it is from.
  const others = (missing && session?.workspaces.filter(({ id }) => id !== session.workspace.id)) || [];
  const action = missing
    ? others.map(({ id, name }) => (
        <Button
          key={id}
          variant="default"
          onClick={() => enterWorkspace(id, location.pathname + location.search)}
        >
          Look in {name}
        </Button>
      ))
    : onRetry && (
        <Button variant="default" onClick={onRetry}>
          Try again
        </Button>
      );
  return (
    <div role="alert">
      <EmptyState
        icon={missing ? SearchX : CircleAlert}
        title={ERROR_TITLES[code] ?? 'Something went wrong'}
        action={action}
      >
        {message} {others.length > 0 && 'It may be in another of your workspaces.'}
      </EmptyState>
    </div>
  );
}

interface NoteProps {
  tone: Tone;
  icon?: LucideIcon;
  title?: string;
  role?: 'alert' | 'status';
  children: ReactNode;
}

/** A line or two that stand out from the page. */
export function Note({ tone, icon: Icon = CircleAlert, title, role, children }: NoteProps): ReactNode {
  return (
    <div className={classes.note} data-tone={tone} role={role}>
      <Icon />
      <div>
        {title && <div className={classes.noteTitle}>{title}</div>}
        {children}
      </div>
    </div>
  );
}

/** Beside an action that failed. Nothing, if there is no error. */
export function ErrorNote({ error }: { error: unknown }): ReactNode {
  if (!error) return null;
  const { code, message } = readError(error);
  return (
    <Note tone="bad" role="alert" title={code === 'UNREACHABLE' ? ERROR_TITLES[code] : undefined}>
      {message}
    </Note>
  );
}
