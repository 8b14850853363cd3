import { Paper, Stack, Text, Title } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { Logo } from './logo';

interface Props {
  title: string;
  lead?: ReactNode;
  children?: ReactNode;
}

/** A whole screen outside the shell, such as sign-in. */
export function Doorway({ title, lead, children }: Props): ReactNode {
  useDocumentTitle(`${title} · Forge`);
  return (
    <Stack
      component="main"
      align="center"
      mih="100dvh"
      bg="var(--canvas)"
      px="md"
      pt="14dvh"
      pb="xl"
      gap="lg"
    >
      <Logo size={44} />
      <Stack gap={6} ta="center" maw={400}>
        <Title order={1}>{title}</Title>
        {lead && (
          <Text size="sm" c="dimmed">
            {lead}
          </Text>
        )}
      </Stack>
      {children && (
        <Paper withBorder shadow="xs" p="xl" w="100%" maw={400}>
          {children}
        </Paper>
      )}
    </Stack>
  );
}
