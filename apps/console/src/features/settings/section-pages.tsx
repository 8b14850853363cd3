import { Group, Paper, SimpleGrid, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { type NavEntry, useEntries } from '../../app/navigation';
import { RowLink } from '../../ui/data-table';
import { Page } from '../../ui/page';

function SectionPage({ group, description }: { group: NavEntry['group']; description: string }): ReactNode {
  const entries = useEntries().filter((entry) => entry.group === group);
  return (
    <Page title={group} description={description}>
      <SimpleGrid component="nav" aria-label={group} cols={{ base: 1, sm: 2, lg: 3 }} spacing="sm">
        {entries.map(({ to, label, about, icon: Icon }) => (
          <Paper key={to} withBorder p="md" pos="relative">
            <Group gap="xs" mb={4}>
              <Icon /> <RowLink to={to}>{label}</RowLink>
            </Group>
            <Text size="sm" c="dimmed">
              {about}
            </Text>
          </Paper>
        ))}
      </SimpleGrid>
    </Page>
  );
}

export function ConnectionsPage(): ReactNode {
  return (
    <SectionPage group="Connections" description="What Forge reaches outside, and what reaches Forge." />
  );
}

export function SettingsPage(): ReactNode {
  return <SectionPage group="Settings" description="This workspace, its people and your account." />;
}
