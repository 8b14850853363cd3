import { COPILOT } from '@forge/domain';
import { Text } from '@mantine/core';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useLive } from '../../api/live';
import { useLoad } from '../../api/query';
import { Section } from '../../ui/page';
import { PagedList } from '../../ui/paged-list';
import { RelativeTime } from '../../ui/time';
import { RunsChangedDocument } from '../runs/list.generated';
import { ConversationsDocument } from './chat.generated';
import classes from './chat.module.css';

/** The reader's own conversations with an agent, a workflow or Forge. */
export function History({
  name,
  title: heading,
  after,
}: {
  name: string;
  title: string;
  after: string | undefined;
}): ReactNode {
  const query = useLoad(ConversationsDocument, { name, after });
  useLive(RunsChangedDocument, query.refresh);
  const empty = (
    <Text size="sm" c="dimmed">
      Your conversations appear here.
    </Text>
  );
  return (
    <Section title={heading}>
      <PagedList query={query} select={(data) => data.conversations} empty={empty}>
        {(conversations) => (
          <ul className={classes.history}>
            {conversations.map(({ id, title, createdAt }) => (
              <li key={id}>
                <Link
                  to={name === COPILOT ? '/forge/$id' : '/chat/$name/$id'}
                  params={{ name, id }}
                  search={{ after }}
                  state
                >
                  <Text size="sm" truncate>
                    {title}
                  </Text>
                  <Text size="xs" c="dimmed">
                    <RelativeTime at={createdAt} />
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
