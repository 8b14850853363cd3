import { Text } from '@mantine/core';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import type { Loaded } from '../../api/query';
import { Section } from '../../ui/page';
import { PagedList } from '../../ui/paged-list';
import { StatusIcon, statusOfRun } from '../../ui/status';
import { Elapsed, RelativeTime } from '../../ui/time';
import type { RunsQuery } from '../runs/list.generated';
import classes from './agent.module.css';

export type RunRow = RunsQuery['runs']['nodes'][number];

const HOW: Record<RunRow['trigger'], string> = {
  manual: 'by',
  chat: 'in a chat with',
  retry: 'a retry by',
  run: 'called for',
  part: 'a part of a run by',
  cleanup: 'cleaning up for',
  replay: 'in a replay by',
  trial: 'a try by',
  issue: 'an issue from',
  schedule: 'on a schedule of',
  webhook: 'by a webhook of',
  mailbox: 'by a mailbox of',
  embed: 'for a visitor, as',
  api: 'through /v1 by',
  evaluation: 'in an evaluation by',
};

export function RunHistory({
  query,
  chosenId,
}: {
  query: Loaded<RunsQuery>;
  chosenId: string | undefined;
}): ReactNode {
  const empty = (
    <Text size="sm" c="dimmed">
      No runs yet. They appear here as they start.
    </Text>
  );
  return (
    <Section title="Run history">
      <PagedList query={query} select={(data) => data.runs} empty={empty}>
        {(rows) => (
          <ul className={classes.history}>
            {rows.map(({ id, status, failureState, trigger, ofDraft, actor, createdAt, endedAt }) => (
              <li key={id} data-selected={id === chosenId || undefined}>
                <Link
                  to="."
                  search={({ view, step, after }) => ({ run: id, view, step, after })}
                  state
                  resetScroll={false}
                  preload={false}
                >
                  <StatusIcon status={statusOfRun({ status, failureState })} />
                  <span>
                    <RelativeTime at={createdAt} />
                    <Text component="span" display="block" size="xs" c="dimmed" truncate>
                      {ofDraft && 'Draft, '}
                      {HOW[trigger]} {actor.name}
                    </Text>
                  </span>
                  <Text span size="xs" c="dimmed">
                    <Elapsed from={createdAt} to={endedAt} />
                  </Text>
                </Link>
              </li>
            ))}
          </ul>
        )}
      </PagedList>
    </Section>
  );
}
