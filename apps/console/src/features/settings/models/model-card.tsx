import { useMutation } from '@apollo/client/react';
import { Button, Group, Paper, Stack, Text, Title } from '@mantine/core';
import { PlugZap } from 'lucide-react';
import type { ReactNode } from 'react';
import { useHasRole } from '../../../app/session';
import { ErrorNote } from '../../../ui/states';
import { Tag } from '../../../ui/status';
import { TestModelDocument } from './models.generated';
import type { SettingsModelFragment } from './setup.generated';
import { TestResult } from './test-result';
import { providerTitle } from './words';

interface Props {
  spec: SettingsModelFragment;
  isDefault: boolean;
  /** For an admin, after the test. */
  actions: ReactNode;
}

const dollars = new Intl.NumberFormat('en-US', {
  style: 'currency',
  currency: 'USD',
  maximumFractionDigits: 6,
});

export function ModelCard({ spec, isDefault, actions }: Props): ReactNode {
  const { name, providerName, modelId, type, price, configured, toolCalling } = spec;
  const isAdmin = useHasRole('admin');
  // A failure shows through `error`.
  const [test, { data, error, loading }] = useMutation(TestModelDocument, { variables: { name } });
  return (
    <Paper component="article" aria-label={name ?? modelId} withBorder px="md" py="sm">
      <Stack gap="xs">
        <Group justify="space-between" gap="xs">
          <div style={{ minWidth: 0, overflowWrap: 'anywhere' }}>
            <Group gap="xs">
              <Title order={2}>{name ?? modelId}</Title>
              {isDefault && <Tag tone="active">Default</Tag>}
              {type === 'embedding' ? <Tag>Embedding</Tag> : !toolCalling && <Tag>No tools</Tag>}
              {!configured && <Tag tone="attention">Provider not set up</Tag>}
            </Group>
            <Text size="sm" c="dimmed">
              {providerTitle(providerName)} · {modelId} ·{' '}
              {price
                ? `${dollars.format(price.input)} in, ${dollars.format(price.output)} out`
                : 'price unknown'}
            </Text>
          </div>
          {isAdmin && (
            <Group gap={4}>
              <Button
                variant="default"
                size="xs"
                leftSection={<PlugZap />}
                loading={loading}
                onClick={() => void test().catch(() => undefined)}
              >
                Test
              </Button>
              {actions}
            </Group>
          )}
        </Group>
        <ErrorNote error={error} />
        {data && <TestResult result={data.testModel} />}
      </Stack>
    </Paper>
  );
}
