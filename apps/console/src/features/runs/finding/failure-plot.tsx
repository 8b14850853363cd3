import { Group, Paper, Text, Title } from '@mantine/core';
import type { ReactNode } from 'react';
import { formatCount, formatSpan } from '../../../ui/format';
import { formatExact } from '../../../ui/time';
import classes from './finding.module.css';

interface Props {
  counts: number[];
  /** Where the first bar starts. */
  since: string;
  bucketMs: number;
}

const onAxis = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export function FailurePlot({ counts, since, bucketMs, large }: Props & { large?: true }): ReactNode {
  const most = Math.max(...counts);
  const startOf = (index: number): string =>
    formatExact(new Date(Date.parse(since) + index * bucketMs).toISOString());
  const peak = `At most ${formatCount(most, 'failure')} in ${formatSpan(bucketMs)}, from ${startOf(counts.indexOf(most))}`;
  return (
    <div role="img" aria-label={peak} className={classes.plot} data-large={large}>
      {counts.map((count, index) => (
        <span key={index} title={large && `${startOf(index)}: ${formatCount(count, 'failure')}`}>
          {count > 0 && <i style={{ height: `${(100 * count) / most}%` }} />}
        </span>
      ))}
    </div>
  );
}

/** Those of all the groups together. */
export function FailureChart({ summary, ...plot }: Props & { summary: string }): ReactNode {
  const { counts, since, bucketMs } = plot;
  const start = Date.parse(since);
  return (
    <Paper withBorder p="md">
      <Group justify="space-between" gap="xs" mb="sm">
        <Title order={2}>{summary}</Title>
        <Text size="xs" c="dimmed">
          A bar is {formatSpan(bucketMs)}. The highest has {formatCount(Math.max(...counts))}.
        </Text>
      </Group>
      <FailurePlot {...plot} large />
      <Group justify="space-between" mt={4} fz="xs" c="dimmed">
        <span>{onAxis.format(start)}</span>
        <span>{onAxis.format(start + counts.length * bucketMs)}</span>
      </Group>
    </Paper>
  );
}
