import { useMutation } from '@apollo/client/react';
import { Button, Group, Paper, SimpleGrid, Stack, Text, Title } from '@mantine/core';
import { Play, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLoad } from '../../api/query';
import { notifyError } from '../../ui/notify';
import { Section } from '../../ui/page';
import { Tag } from '../../ui/status';
import { ExamplesDocument, type ExamplesQuery, InstallExampleDocument } from './definitions.generated';

interface Props {
  onAdded: () => void;
  onRun: (name: string) => void;
}

/** Offered until the workspace has them all, or a good few things of its own. */
export function Examples(props: Props): ReactNode {
  const { data } = useLoad(ExamplesDocument, {});
  if (!data || data.definitions.pageInfo.hasNextPage || data.examples.every(({ installed }) => installed))
    return null;
  return (
    <Section
      title="Start from an example"
      description="Each is added as an ordinary definition that you can change."
    >
      <SimpleGrid cols={{ base: 1, sm: 3 }}>
        {data.examples.map((example) => (
          <Example key={example.name} example={example} {...props} />
        ))}
      </SimpleGrid>
    </Section>
  );
}

function Example({
  example,
  onAdded,
  onRun,
}: Props & { example: ExamplesQuery['examples'][number] }): ReactNode {
  const { name, title, description, needsModel, shows, installed, runs } = example;
  const [install, { loading }] = useMutation(InstallExampleDocument, {
    variables: { name },
    refetchQueries: [ExamplesDocument],
  });
  async function addAndRun(): Promise<void> {
    if (!installed) await install().then(onAdded);
    onRun(runs);
  }
  return (
    <Paper component="article" aria-label={title} withBorder p="md">
      <Stack gap={6} h="100%">
        <Title order={3}>{title}</Title>
        <Text size="sm" c="dimmed" flex={1}>
          {description}
        </Text>
        <Text size="xs" c="dimmed">
          Shows {shows.join(' · ')}
        </Text>
        <Group justify="space-between" mt="xs" gap="xs">
          {needsModel ? <Tag>Needs a model</Tag> : <Tag tone="good">No model needed</Tag>}
          <Button
            size="xs"
            variant={needsModel || installed ? 'default' : 'filled'}
            leftSection={installed ? <Play /> : <Plus />}
            loading={loading}
            onClick={() => void addAndRun().catch(notifyError)}
          >
            {installed ? 'Run' : 'Add and run'}
          </Button>
        </Group>
      </Stack>
    </Paper>
  );
}
