import { type CaseChange, toText } from '@forge/domain';
import { Group, Paper, SimpleGrid, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { TextLink } from '../../ui/links';
import { LongText } from '../../ui/long-text';
import { Labelled } from '../../ui/page';
import { Note } from '../../ui/states';
import { StatusIcon, Tag, type Tone } from '../../ui/status';
import type { CaseResultFragment } from './evaluations.generated';
import { Verdict } from './scores';

type Result = CaseResultFragment;

export const CHANGES: Record<CaseChange, { label: string; tone: Tone }> = {
  regressed: { label: 'Regressed', tone: 'bad' },
  fixed: { label: 'Fixed', tone: 'good' },
  added: { label: 'New', tone: 'neutral' },
  removed: { label: 'Removed', tone: 'neutral' },
  unscored: { label: 'Not scored in both', tone: 'attention' },
  same: { label: 'Same', tone: 'neutral' },
};

function Part({ label, text }: { label: string; text: string | null }): ReactNode {
  return text ? (
    <Labelled label={label}>
      <LongText text={text} limit={600} />
    </Labelled>
  ) : null;
}

function Given({ given: { input, vars, expected } }: Pick<Result, 'given'>): ReactNode {
  return (
    <Stack gap="xs">
      <Part label="Input" text={toText(input ?? '')} />
      <Part label="Variables" text={toText(vars ?? '')} />
      <Part label="Expected" text={toText(expected ?? '')} />
    </Stack>
  );
}

function Outcome({ label, result }: { label: string; result: Result | null }): ReactNode {
  if (!result) return <Labelled label={label}>It was not among the cases.</Labelled>;
  const { status, runId, output, error, scores } = result;
  return (
    <Stack gap="xs" role="group" aria-label={label}>
      <Group gap="xs">
        <Text size="sm" fw={500}>
          {label}
        </Text>
        <Verdict status={status} />
        {runId && (
          <TextLink to="/runs/$id" params={{ id: runId }} ml="auto">
            Trace
          </TextLink>
        )}
      </Group>
      {output && <LongText text={output} limit={600} />}
      {error && (
        <Note tone={status === 'failed' ? 'bad' : 'attention'}>
          <LongText text={error} limit={600} />
        </Note>
      )}
      {scores.map(({ scorer, passed, reason, modelLabelled }) => (
        <Group key={scorer} gap={6} wrap="nowrap" align="start" fz="xs">
          <StatusIcon status={passed ? 'succeeded' : 'failed'} />
          <span>
            <b style={{ fontWeight: 500 }}>{scorer}</b>
            <Text span inherit c="dimmed">
              {modelLabelled && ' (model-labelled)'} {reason}
            </Text>
          </span>
        </Group>
      ))}
    </Stack>
  );
}

interface Props {
  /** One for a result, and two for a comparison. */
  outcomes: { label: string; result: Result | null }[];
  change?: CaseChange;
}

export function CaseCard({ outcomes, change }: Props): ReactNode {
  const shown = outcomes.findLast(({ result }) => result)?.result;
  if (!shown) return null;
  return (
    <Paper
      component="article"
      aria-label={`Case ${shown.number}`}
      withBorder
      p="md"
      style={{ overflowWrap: 'anywhere' }}
    >
      <SimpleGrid cols={{ base: 1, sm: outcomes.length + 1 }} spacing="lg">
        <Stack gap="xs">
          <Group gap="xs" fw={600}>
            Case {shown.number} {change && <Tag tone={CHANGES[change].tone}>{CHANGES[change].label}</Tag>}
          </Group>
          <Given given={shown.given} />
        </Stack>
        {outcomes.map((outcome) => (
          <Outcome key={outcome.label} {...outcome} />
        ))}
      </SimpleGrid>
    </Paper>
  );
}
