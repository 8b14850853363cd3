import { Code, Group, Stack } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { formatCount } from '../../ui/format';
import { MoreButton } from '../../ui/long-text';
import { StatusBadge } from '../../ui/status';
import { Value } from '../../ui/value';
import type { SideEffectFragment } from './retry.generated';
import { stepPhrase } from './step-words';

/** The calls that a retry can repeat. */
export function SideEffects({ effects }: { effects: SideEffectFragment[] }): ReactNode {
  const [shown, setShown] = useState(5);
  return (
    <>
      {effects.slice(0, shown).map(({ stepId, stepNumber, tool, args, status }, index) => (
        <Stack key={index} gap={6}>
          <Group justify="space-between" gap="xs">
            <span>
              <Code fw={600}>{tool}</Code> {stepId && `in ${stepPhrase({ stepId, stepNumber })}`}
            </span>
            {/* A call that plainly failed is not listed, so this one may have been carried out. */}
            <StatusBadge status={status === 'failed' ? 'unknown' : status} />
          </Group>
          <Value value={args} />
        </Stack>
      ))}
      {effects.length > shown && (
        <MoreButton onClick={() => setShown(shown + 25)}>
          Show more ({formatCount(effects.length - shown)} left)
        </MoreButton>
      )}
    </>
  );
}
