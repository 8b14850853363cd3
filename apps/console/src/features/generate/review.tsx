import { allStepsOf, formatCost, holdersOf, placeSteps, type Runnable } from '@forge/domain';
import { Button, Group, Paper, Stack, Text, Title } from '@mantine/core';
import { ArrowRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { ButtonLink } from '../../ui/links';
import { LongText } from '../../ui/long-text';
import { Labelled } from '../../ui/page';
import { Tag } from '../../ui/status';
import { StepHeading } from '../editor/steps/step-heading';
import cards from '../editor/steps/steps.module.css';
import { SkipLink } from './describe-form';

interface Props {
  id: string;
  draft: Runnable;
  costUsd: number | null;
  /** The form that starts another generation. */
  again: ReactNode;
}

export function Review({ id, draft, costUsd, again }: Props): ReactNode {
  const [isRedoing, setRedoing] = useState(false);
  const { variables = {} } = draft;
  const places = placeSteps(draft);
  const steps = places.length > 0 ? allStepsOf(draft) : [];
  const agent = draft.kind === 'agent' ? draft : undefined;
  const holders = [...(agent ? [agent] : []), ...steps.filter((step) => 'prompt' in step)];
  const lists: [string, string[]][] = [
    [
      'Tools',
      [
        ...holders.flatMap(({ tools = [] }) => tools),
        ...steps.flatMap((step) => ('tool' in step ? step.tool : [])),
      ],
    ],
    ['Co-agents', holders.flatMap(({ agents = [] }) => agents)],
    ['Variables', Object.keys(variables)],
    ['Model', draft.model ? [draft.model] : []],
  ];
  const ids = places.map(({ step }) => step.id);
  return (
    <>
      <Paper withBorder p="lg" component={Stack} role="region" aria-label="The draft">
        <div>
          <Title order={2}>{draft.title ?? draft.name}</Title>
          <Text size="sm" c="dimmed">
            {draft.description}
          </Text>
        </div>
        {agent?.instructions && (
          <Labelled label="Instructions">
            <LongText text={agent.instructions} limit={1500} />
          </Labelled>
        )}
        <Group gap="xl" align="start">
          {lists
            .filter(([, names]) => names.length > 0)
            .map(([label, names]) => (
              <Labelled key={label} label={label}>
                <Group gap={4}>
                  {[...new Set(names)].map((name) => (
                    <Tag key={name}>{name}</Tag>
                  ))}
                </Group>
              </Labelled>
            ))}
        </Group>
        <Labelled label="Steps">
          {steps.length === 0 && 'None: it answers its input in one go.'}
          {places.map((place) => (
            <div
              key={place.step.id}
              className={cards.heading}
              style={{ marginLeft: `${2 * holdersOf(place).length}rem` }}
            >
              <StepHeading step={place.step} ids={ids} />
            </div>
          ))}
        </Labelled>
      </Paper>
      <Group gap="xs">
        <Text size="xs" c="dimmed" flex={1} miw={160}>
          Not saved yet.{costUsd !== null && ` Drafting cost ${formatCost(costUsd)}.`}
        </Text>
        {!isRedoing && (
          <>
            <SkipLink />
            <Button variant="default" onClick={() => setRedoing(true)}>
              Describe it again
            </Button>
          </>
        )}
        <ButtonLink to="/new/agent" search={{ generation: id }} rightSection={<ArrowRight />}>
          Review my agent
        </ButtonLink>
      </Group>
      {isRedoing && again}
    </>
  );
}
