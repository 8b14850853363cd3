import {
  type Card,
  type EvaluationCard,
  formatCost,
  formatUsd,
  type GoldenSetCard,
  isRunning,
  type Json,
  type ReplayCard,
  type RunCard,
  type Saved,
} from '@forge/domain';
import { Code, Group, Paper, Progress, Stack, Text } from '@mantine/core';
import { type ComponentType, type ReactNode } from 'react';
import { useLoad, useRefreshEvery } from '../../api/query';
import { formatCount } from '../../ui/format';
import { TextLink } from '../../ui/links';
import { Markdown } from '../../ui/markdown';
import { Labelled } from '../../ui/page';
import { Snippet } from '../../ui/snippet';
import { Note } from '../../ui/states';
import { type Status, StatusBadge } from '../../ui/status';
import { Scores, Verdict } from '../evaluations/scores';
import { RunCost } from '../runs/cost';
import { CurrentCardDocument } from './forge.generated';

const LOOK_AGAIN_MS = 2000;

const PLACES: Partial<Record<Saved['kind'], string>> = {
  agent: 'Open the editor',
  skill: 'Open the editor',
  workflow: 'Open the canvas',
  schedule: 'Open the Triggers tab',
  webhook: 'Open the Triggers tab',
  mailbox: 'Open the Triggers tab',
};

const GENERATION: Record<GoldenSetCard['status'], [Status, string]> = {
  running: ['running', 'Running'],
  finished: ['succeeded', 'Finished'],
  capped: ['waiting', 'Stopped at the cap'],
  exhausted: ['succeeded', 'Out of passages'],
  failed: ['failed', 'Failed'],
  cancelled: ['cancelled', 'Cancelled'],
};

interface Props {
  /** Shows a tried run's open approvals. The Inbox gives none, as it lists them itself. */
  Questions?: ComponentType<{ runId: string }> | undefined;
}

/** What came of a proposal that was allowed. The server writes it from the record, and the model has no say in it. */
export function OutcomeCard({ id, card: json, Questions }: Props & { id: string; card: Json }): ReactNode {
  const card = json as unknown as Card;
  return isRunning(card) ? (
    <Following id={id} first={card} Questions={Questions} />
  ) : (
    <CardView card={card} />
  );
}

function Following({ id, first, Questions }: Props & { id: string; first: Card }): ReactNode {
  const { data, refresh } = useLoad(CurrentCardDocument, { id }, { cache: false });
  const card = (data?.approval.card as unknown as Card | undefined) ?? first;
  useRefreshEvery(isRunning(card) && LOOK_AGAIN_MS, refresh);
  return <CardView card={card} Questions={Questions} />;
}

function CardView({ card, Questions }: Props & { card: Card }): ReactNode {
  switch (card.type) {
    case 'refused':
      return <Note tone="attention">{card.message}</Note>;
    case 'done':
      return (
        <Frame
          title={card.message}
          badge={<StatusBadge status="succeeded" label="Done" />}
          links={{ 'Open it': card.path }}
        />
      );
    case 'saved':
      return <SavedView {...card} />;
    case 'run':
      return <RunView {...card} Questions={Questions} />;
    case 'evaluation':
      return <EvaluationView {...card} />;
    case 'replay':
      return <ReplayView {...card} />;
    case 'goldenSet':
      return <GoldenSetView {...card} />;
  }
}

interface FrameProps {
  title: string;
  badge: ReactNode;
  running?: boolean;
  /** Paths in the console, by their words. */
  links: Record<string, string>;
  children?: ReactNode;
}

function Frame({ title, badge, running, links, children }: FrameProps): ReactNode {
  return (
    <Paper component="article" aria-label={title} withBorder p="md" radius="lg">
      <Stack gap="xs">
        <Group justify="space-between" gap="xs">
          <Text size="sm" fw={600}>
            {title}
          </Text>
          {badge}
        </Group>
        {children}
        {running && <Text size="sm">It is still running. Follow it here, or by the link below.</Text>}
        <Group gap="md">
          {Object.entries(links).map(([words, path]) => {
            const { pathname, searchParams } = new URL(path, location.origin);
            return (
              <TextLink
                key={words}
                to={pathname}
                search={Object.fromEntries(searchParams)}
                underline="always"
              >
                {words}
              </TextLink>
            );
          })}
        </Group>
      </Stack>
    </Paper>
  );
}

function SavedView({ verb, kind, name, version, path, snippet }: Saved): ReactNode {
  return (
    <Frame
      title={`${verb} the ${kind} ${name}`}
      badge={<StatusBadge status="succeeded" label={version === null ? 'Done' : `Version ${version}`} />}
      links={{ [PLACES[kind] ?? 'Open its page']: path }}
    >
      {snippet && <Snippet label="Paste this into your site" text={snippet} />}
    </Frame>
  );
}

function RunView({
  id,
  Questions,
  name,
  status,
  running,
  said,
  error,
  tools,
  costUsd,
  costIsReserved,
  path,
  conversationPath,
}: Props & RunCard): ReactNode {
  return (
    <Frame
      title={`Tried ${name}`}
      badge={<StatusBadge status={status} />}
      running={running}
      links={{ 'Open the conversation': conversationPath, 'Open the trace': path }}
    >
      {said && (
        <Labelled label="It said">
          <Markdown text={said} />
        </Labelled>
      )}
      {error && <Note tone="bad">{error}</Note>}
      {status === 'waiting' && <Text size="sm">It is waiting. The conversation shows what for.</Text>}
      {running && Questions && <Questions runId={id} />}
      <Labelled label="Tools called">
        <Group gap={6}>
          {tools.length === 0 ? 'None' : tools.map((tool) => <Code key={tool}>{tool}</Code>)}
        </Group>
      </Labelled>
      <Labelled label="Cost">
        <RunCost costUsd={costUsd} costIsReserved={costIsReserved} />
      </Labelled>
    </Frame>
  );
}

function EvaluationView({ name, status, running, cases, scores, costUsd, path }: EvaluationCard): ReactNode {
  return (
    <Frame
      title={`Evaluation of ${name}`}
      badge={<Verdict status={status} />}
      running={running}
      links={{ 'Open the results': path }}
    >
      <Text size="sm">
        {cases.passed} of {formatCount(cases.all, 'case')} passed and {cases.failed} failed. Cost:{' '}
        {formatCost(costUsd)}.
      </Text>
      <Scores result={{ scores }} />
    </Frame>
  );
}

function ReplayView({ name, running, passed, verdict, findings, path }: ReplayCard): ReactNode {
  const badge = running ? (
    <StatusBadge status="running" />
  ) : (
    <StatusBadge status={passed ? 'succeeded' : 'unknown'} label={passed ? 'No change' : 'Look first'} />
  );
  return (
    <Frame title={`Replay of ${name}`} badge={badge} running={running} links={{ 'Open the report': path }}>
      {[verdict, ...findings].map((line) => (
        <Text key={line} size="sm">
          {line}
        </Text>
      ))}
    </Frame>
  );
}

function GoldenSetView({
  name,
  status,
  running,
  wanted,
  written,
  costUsd,
  capUsd,
  error,
  path,
}: GoldenSetCard): ReactNode {
  const [shown, label] = GENERATION[status];
  const progress = `${written} of ${formatCount(wanted, 'item')} written`;
  return (
    <Frame
      title={`Golden set for ${name}`}
      badge={<StatusBadge status={shown} label={label} />}
      running={running}
      links={{ 'Review the items on the Golden set tab': path }}
    >
      <Progress value={(100 * written) / wanted} size="sm" aria-label={progress} />
      <Text size="sm">
        {progress}. Spent {formatCost(costUsd)}
        {capUsd !== null && ` of ${formatUsd(capUsd)}`}.
      </Text>
      {error && <Note tone="bad">{error}</Note>}
    </Frame>
  );
}
