import { Text } from '@mantine/core';
import { Link, useSearch } from '@tanstack/react-router';
import { Bot, MessagesSquare, Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLoad } from '../../api/query';
import { SearchBox } from '../../ui/filters';
import { ButtonLink } from '../../ui/links';
import { Page } from '../../ui/page';
import { PagedList } from '../../ui/paged-list';
import { EmptyState } from '../../ui/states';
import { ChatPartnersDocument } from './chat.generated';
import classes from './chat.module.css';

/** Whom to chat with. */
export function Partners(): ReactNode {
  const { q, after } = useSearch({ from: '/app/chat' });
  const query = useLoad(ChatPartnersDocument, { search: q, after });
  const empty = (
    <EmptyState
      icon={MessagesSquare}
      title={q ? 'Nothing matches' : 'Nobody to chat with yet'}
      manual={q ? undefined : 'guides/first-agent'}
      action={!q && <ButtonLink to="/agents">Go to agents</ButtonLink>}
    >
      Any agent or workflow can be tried here, except a utility agent.
    </EmptyState>
  );
  return (
    <Page
      title="Playground"
      description="Chat with an agent or a workflow. Each message is a run."
      actions={<SearchBox label="Search" />}
    >
      <PagedList
        query={query}
        select={({ definitions }) => ({
          ...definitions,
          nodes: definitions.nodes.filter(({ utility, whyNotRun }) => !utility && !whyNotRun),
        })}
        empty={empty}
      >
        {(partners) => (
          <ul className={classes.partners} aria-label="Agents and workflows">
            {partners.map(({ id, kind, name, title, description }) => (
              <li key={id}>
                <Link to="/chat/$name" params={{ name }}>
                  <span className={classes.avatar}>{kind === 'agent' ? <Bot /> : <Workflow />}</span>
                  <div>
                    <Text size="sm" fw={600} truncate>
                      {title ?? name}
                    </Text>
                    <Text size="xs" c="dimmed" lineClamp={2}>
                      {description ?? (kind === 'agent' ? 'Agent' : 'Workflow')}
                    </Text>
                  </div>
                </Link>
              </li>
            ))}
          </ul>
        )}
      </PagedList>
    </Page>
  );
}
