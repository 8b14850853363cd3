import { Button, Code, Group, List, Stack, Text } from '@mantine/core';
import { useParams } from '@tanstack/react-router';
import { type ReactNode, useEffect, useState } from 'react';
import { client } from '../../api/client';
import { follow } from '../../api/live';
import { useLoad } from '../../api/query';
import { TextLink } from '../../ui/links';
import { LongText } from '../../ui/long-text';
import { notifyError } from '../../ui/notify';
import { Labelled, Page } from '../../ui/page';
import { ErrorState, Loading, Note } from '../../ui/states';
import { StatusIcon } from '../../ui/status';
import { Elapsed } from '../../ui/time';
import { asRunnable } from '../definitions/documents';
import { DescribeForm, SkipLink } from './describe-form';
import {
  CancelGenerationDocument,
  GenerationChangedDocument,
  GenerationDocument,
  type GenerationStateFragment as Generation,
} from './generate.generated';
import { Review } from './review';

export function GenerationPage(): ReactNode {
  const { id = '' } = useParams({ strict: false });
  const query = useLoad(GenerationDocument, { id }, { cache: false });
  const [live, setLive] = useState<Generation>();
  useEffect(
    () =>
      follow(GenerationChangedDocument, {
        variables: () => ({ id }),
        onData: (data) => setLive(data.generationChanged),
      }),
    [id],
  );
  const generation = live ?? query.data?.generation;
  return (
    <Page title="New agent" parent={<TextLink to="/agents">Agents</TextLink>} width="narrow">
      {generation ? (
        <Stage generation={generation} />
      ) : query.error ? (
        <ErrorState error={query.error} onRetry={query.refresh} />
      ) : (
        <Loading />
      )}
    </Page>
  );
}

function Stage({ generation }: { generation: Generation }): ReactNode {
  const { stage, draft, error, description, conversationId, costUsd } = generation;
  const again = <DescribeForm description={description} conversationId={conversationId} />;
  if (draft) return <Review id={generation.id} draft={asRunnable(draft)} costUsd={costUsd} again={again} />;
  if (stage !== 'failed' && stage !== 'cancelled') return <Progress generation={generation} />;
  return (
    <>
      {stage === 'failed' ? (
        <Note tone="bad" role="alert" title="The agent could not be drafted">
          {error}
        </Note>
      ) : (
        <Note tone="neutral" role="status">
          Cancelled. Nothing was saved.
        </Note>
      )}
      {again}
    </>
  );
}

function Progress({ generation }: { generation: Generation }): ReactNode {
  const { id, stage, description, partial, rounds, error, createdAt } = generation;
  const repairs = rounds.filter(({ problems }) => problems.length > 0);
  const tasks = [
    {
      label: stage === 'queued' ? 'Waiting for a worker' : 'Finding the tools and agents that you can use',
      problems: [],
    },
    { label: 'Writing a draft', problems: [] },
    ...repairs.map(({ problems }) => ({ label: 'Repairing what the check found', problems })),
  ];
  const current = stage === 'queued' || stage === 'gathering' ? 0 : tasks.length - 1;
  const cancel = (): void =>
    void client.mutate({ mutation: CancelGenerationDocument, variables: { id } }).catch(notifyError);
  return (
    <>
      <Labelled label="You asked for">
        <LongText text={description || 'An agent that does what happened in the conversation'} limit={600} />
      </Labelled>
      <Stack gap="xs" role="status" aria-label="Progress">
        {tasks.map(({ label, problems }, index) => (
          <div key={index}>
            <Group gap="xs">
              <StatusIcon status={index < current ? 'succeeded' : index === current ? 'running' : 'queued'} />
              <Text size="sm" fw={index === current ? 600 : undefined}>
                {label}
              </Text>
            </Group>
            {problems.length > 0 && (
              <List size="xs" c="dimmed" ml="lg" mt={4}>
                {problems.slice(0, 5).map((problem, position) => (
                  <List.Item key={position}>{problem}</List.Item>
                ))}
              </List>
            )}
          </div>
        ))}
      </Stack>
      {error && (
        <Note tone="attention" title="Trying again">
          {error}
        </Note>
      )}
      {partial && (
        <Labelled label="The draft so far">
          <Code block style={{ whiteSpace: 'pre-wrap', overflowWrap: 'anywhere' }}>
            {partial.split('\n').slice(-16).join('\n').slice(-2000)}
          </Code>
        </Labelled>
      )}
      <Group gap="xs">
        <Text size="xs" c="dimmed" flex={1} miw={200}>
          <Elapsed from={createdAt} to={null} /> so far. It carries on if you leave, and you find it again
          under New agent.
        </Text>
        <SkipLink />
        <Button variant="default" onClick={cancel}>
          Cancel
        </Button>
      </Group>
    </>
  );
}
