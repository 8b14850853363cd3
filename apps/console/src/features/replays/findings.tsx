import { Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { TextLink } from '../../ui/links';
import { StatusBadge, Tag } from '../../ui/status';
import type { ReplayFragment } from './replays.generated';

export function ReplayBadge({ replay: { status, passed, tally } }: { replay: ReplayFragment }): ReactNode {
  if (status !== 'finished') return <StatusBadge status={status} />;
  if (tally.total === 0) return <Tag>No runs</Tag>;
  if (passed) return <StatusBadge status="succeeded" label="No change" />;
  return tally.changed > 0 ? (
    <Tag tone="attention">Would change</Tag>
  ) : (
    <StatusBadge status="unknown" label="Not proven" />
  );
}

/** Each line leads to the runs that it counts. */
export function Findings({ replay, most }: { replay: ReplayFragment; most?: number }): ReactNode {
  const { summary, total } = replay.tally;
  const shown = summary.slice(0, most);
  if (shown.length === 0) return null;
  return (
    <Stack component="ul" aria-label="What would differ" gap={6} m={0} p={0}>
      {shown.map((finding) => (
        <Group component="li" key={finding.summary} gap="xs" wrap="nowrap" align="baseline" fz="sm">
          <Text
            span
            inherit
            fw={600}
            ta="right"
            miw={`${2 * String(total).length + 3}ch`}
            style={{ whiteSpace: 'nowrap' }}
          >
            {finding.count} of {total}
          </Text>{' '}
          <TextLink
            to="/replays/$id"
            params={{ id: replay.id }}
            search={{ finding: finding.summary }}
            resetScroll={false}
            c={finding.kind === 'noAnswer' ? 'dimmed' : undefined}
            style={{ overflowWrap: 'anywhere' }}
          >
            {finding.summary}
          </TextLink>
        </Group>
      ))}
      {summary.length > shown.length && (
        <Text component="li" display="block" size="sm" c="dimmed">
          and {summary.length - shown.length} more
        </Text>
      )}
    </Stack>
  );
}
