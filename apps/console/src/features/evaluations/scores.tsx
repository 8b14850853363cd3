import { type CaseStatus, formatShare, type Score } from '@forge/domain';
import { Group, Paper, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { StatusBadge, Tag } from '../../ui/status';

interface Scored {
  scores: Score[] | null;
}

export function Verdict({ status }: { status: CaseStatus }): ReactNode {
  return status === 'passed' ? (
    <StatusBadge status="succeeded" label="Passed" />
  ) : (
    <StatusBadge status={status} />
  );
}

/** Each beside what it is in `other`. */
export function Scores({
  result,
  other,
}: {
  result: Scored;
  other?: Scored & { version: number };
}): ReactNode {
  if (!result.scores) return null;
  return (
    <Group gap="sm" align="stretch" role="group" aria-label="Scores">
      {result.scores.map(({ scorer, value, threshold, passed, modelLabelled }) => {
        const compared = other?.scores?.find((score) => score.scorer === scorer);
        return (
          <Paper key={scorer} withBorder px="md" py="sm" miw={190} role="group" aria-label={scorer}>
            <Group gap={6} fw={500}>
              {scorer} {modelLabelled && <Tag>Model-labelled</Tag>}
            </Group>
            <Text fz="1.5rem" fw={600} c={passed ? 'var(--tone-good)' : 'var(--tone-bad)'}>
              {formatShare(value)}
            </Text>
            <Text size="xs" c="dimmed">
              {passed ? 'Meets' : 'Short of'} {formatShare(threshold)}
              {compared && `, against ${formatShare(compared.value)} in v${other?.version}`}
            </Text>
          </Paper>
        );
      })}
    </Group>
  );
}
