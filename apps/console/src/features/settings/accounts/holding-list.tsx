import type { HoldingKind } from '@forge/domain';
import { Checkbox, Group, Paper, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useHasRole } from '../../../app/session';
import { Tag } from '../../../ui/status';
import type { HoldingsQuery } from './accounts.generated';

type Holding = HoldingsQuery['holdings'][number];

export interface HandOver {
  member: string | null;
  account: string | null;
  keepKeys: string[];
  revokeKeys: string[];
}

interface Choosing {
  handOver: HandOver;
  onChange: (changes: Partial<HandOver>) => void;
}

/** A heading, and the word for one that has no heir. */
const KINDS: Record<HoldingKind, [heading: string, withoutHeir: string]> = {
  definition: ['Private definitions', 'No author'],
  trigger: ['Triggers', 'Pauses'],
  embed: ['Embeds', 'Stops'],
  key: ['API keys', 'Revoked'],
  run: ['Runs in flight', 'Fails'],
  bulkOperation: ['Bulk operations', 'Stops'],
  approval: ['Open approvals', 'Left to others'],
  issue: ['Issues', 'Not reassigned'],
  mention: ['Also named in', 'To edit'],
};

export function HoldingList({ holdings, ...choosing }: Choosing & { holdings: Holding[] }): ReactNode {
  const kinds = [...new Set(holdings.map(({ kind }) => kind))];
  return (
    <Paper
      withBorder
      p="sm"
      mah="38dvh"
      tabIndex={0}
      role="group"
      aria-label="What is handed over"
      style={{ overflowY: 'auto' }}
    >
      <Stack gap="sm">
        {kinds.map((kind) => (
          <Stack key={kind} gap={6} role="group" aria-label={KINDS[kind][0]}>
            <Text size="xs" fw={600} c="dimmed">
              {KINDS[kind][0]}
            </Text>
            {holdings
              .filter((holding) => holding.kind === kind)
              .map((holding) => (
                <Line key={holding.id} holding={holding} {...choosing} />
              ))}
          </Stack>
        ))}
      </Stack>
    </Paper>
  );
}

function Line({ holding, ...choosing }: Choosing & { holding: Holding }): ReactNode {
  const { kind, id, name, count, heir, note, choice } = holding;
  const isAdmin = useHasRole('admin');
  const isRefused = !heir && choosing.handOver.keepKeys.includes(id);
  return (
    <Group justify="space-between" align="start" wrap="nowrap" gap="sm">
      <Stack gap={2} miw={0}>
        <Text size="sm" truncate>
          {name} {count > 1 && `× ${count}`}
        </Text>
        {note && (
          <Text size="xs" c={isRefused ? 'var(--tone-bad)' : 'dimmed'}>
            {note}
          </Text>
        )}
        {choice && isAdmin && <KeyChoice holding={holding} {...choosing} />}
      </Stack>
      <Group flex="none">
        <Tag tone={heir ? 'good' : isRefused ? 'bad' : 'attention'}>
          {heir ? `To ${heir.name}` : isRefused ? 'Cannot be kept' : KINDS[kind][1]}
        </Tag>
      </Group>
    </Group>
  );
}

function KeyChoice({
  holding: { id, name, choice },
  handOver,
  onChange,
}: Choosing & { holding: Holding }): ReactNode {
  const field = choice === 'keep' ? 'keepKeys' : 'revokeKeys';
  const isListed = handOver[field].includes(id);
  const needsAccount = choice === 'keep' && !handOver.account;
  return (
    <Checkbox
      size="xs"
      label={needsAccount ? 'Keep it working (choose a service account first)' : 'Keep it working'}
      aria-label={`Keep it working: ${name}`}
      disabled={needsAccount}
      checked={isListed === (choice === 'keep')}
      onChange={() =>
        onChange({
          [field]: isListed ? handOver[field].filter((each) => each !== id) : [...handOver[field], id],
        })
      }
    />
  );
}
