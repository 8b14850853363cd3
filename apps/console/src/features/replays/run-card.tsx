import type { Json, ReplayOutcome } from '@forge/domain';
import { Code, Group, Paper, Stack, Table, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { capitalised } from '../../ui/format';
import { TextLink } from '../../ui/links';
import { Tag, type Tone } from '../../ui/status';
import { RelativeTime } from '../../ui/time';
import { Value } from '../../ui/value';
import type { ReplayedRunFragment } from './replays.generated';

export const OUTCOMES: Record<ReplayOutcome, { label: string; tone: Tone }> = {
  changed: { label: 'Would change', tone: 'attention' },
  unknown: { label: 'Not proven', tone: 'neutral' },
  same: { label: 'Same', tone: 'good' },
  pending: { label: 'Not compared', tone: 'neutral' },
};

type Difference = ReplayedRunFragment['differences'][number];

function Side({ value }: { value: Json }): ReactNode {
  if (value === null)
    return (
      <Text span size="sm" c="dimmed">
        nothing
      </Text>
    );
  return <Code style={{ whiteSpace: 'pre-wrap' }}>{JSON.stringify(value)}</Code>;
}

function Fields({ kind, fields }: Difference): ReactNode {
  const [first] = fields;
  if (!first) return null;
  const hasOneSide =
    first.path === '' && kind !== 'output' && (first.before === null || first.after === null);
  if (hasOneSide) return <Value value={first.after ?? first.before} />;
  return (
    <Table layout="fixed" withTableBorder fz="sm">
      <Table.Thead>
        <Table.Tr>
          <Table.Th w="24%">Value</Table.Th>
          <Table.Th>Was</Table.Th>
          <Table.Th>Would be</Table.Th>
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {fields.map(({ path, before, after }, index) => (
          <Table.Tr key={index} style={{ verticalAlign: 'top' }}>
            <Table.Td>{path || 'All of it'}</Table.Td>
            <Table.Td>
              <Side value={before} />
            </Table.Td>
            <Table.Td>
              <Side value={after} />
            </Table.Td>
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
}

export function RunCard({ run, target }: { run: ReplayedRunFragment; target: string }): ReactNode {
  const { id, version, createdAt, replayedRunId, outcome, differences } = run;
  const name = `Run ${id.slice(-8)}`;
  return (
    <Paper component="article" aria-label={name} withBorder p="md" style={{ overflowWrap: 'anywhere' }}>
      <Stack gap="sm">
        <Group gap="xs" fz="sm">
          <TextLink to="/runs/$id" params={{ id }} fw={600}>
            {name}
          </TextLink>
          <Tag tone={OUTCOMES[outcome].tone}>{OUTCOMES[outcome].label}</Tag>
          <Text span size="sm" c="dimmed">
            ran on version {version}, <RelativeTime at={createdAt} />
          </Text>
          {replayedRunId && (
            <TextLink to="/runs/$id" params={{ id: replayedRunId }} ml="auto">
              Open its replay
            </TextLink>
          )}
        </Group>
        {differences.map((difference, index) => (
          <Stack key={index} gap={4}>
            <Text size="sm" c={difference.kind === 'noAnswer' ? 'dimmed' : undefined}>
              {capitalised(difference.summary)}
              {difference.source && difference.source !== target && `, in ${difference.source}`}
            </Text>
            <Fields {...difference} />
          </Stack>
        ))}
      </Stack>
    </Paper>
  );
}
