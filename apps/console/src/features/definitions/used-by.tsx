import { type DefinitionKind, nounOf, pathOfDefinition } from '@forge/domain';
import { List, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useLoad } from '../../api/query';
import { TextLink } from '../../ui/links';
import { Section } from '../../ui/page';
import { WhenLoaded } from '../../ui/when-loaded';
import { UsedByDocument } from './used-by.generated';

interface Props {
  kind: DefinitionKind;
  name: string;
  title?: string;
}

/** The section of a page that lists what refers to it. For builders and above. */
export function UsedBy({ kind, name, title = 'What uses it' }: Props): ReactNode {
  const query = useLoad(UsedByDocument, { kind, name }, { cache: false });
  return (
    <Section title={title}>
      <WhenLoaded query={query}>
        {({ usedBy: { users, hidden } }) =>
          users.length === 0 && !hidden ? (
            <Text size="sm">Nothing uses it yet.</Text>
          ) : (
            <List size="sm" listStyleType="none" spacing={4} p={0}>
              {users.map((user) => (
                <List.Item key={`${user.kind}/${user.name}`}>
                  <TextLink to={pathOfDefinition(user)}>{user.name}</TextLink>{' '}
                  <Text span inherit c="dimmed">
                    {nounOf(user.kind)}
                    {!user.latest && `, in its trusted version ${user.version}`}
                  </Text>
                </List.Item>
              ))}
              {hidden && <List.Item>Something that is not shared with you</List.Item>}
            </List>
          )
        }
      </WhenLoaded>
    </Section>
  );
}
