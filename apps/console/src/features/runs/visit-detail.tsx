import { formatCost, type Step } from '@forge/domain';
import { Button, Code, Group, Stack, Text, Title } from '@mantine/core';
import { CornerDownRight, Info } from 'lucide-react';
import { type ReactNode, use, useState } from 'react';
import { useLoad } from '../../api/query';
import { LongText } from '../../ui/long-text';
import { Labelled } from '../../ui/page';
import { ErrorNote, ErrorState, Loading, Note } from '../../ui/states';
import { StatusBadge, STATUSES, Tag } from '../../ui/status';
import { Elapsed, RelativeTime } from '../../ui/time';
import { LabelledValue } from '../../ui/value';
import { Outcome } from '../approvals/outcome';
import { PreviewView, readPreview } from '../approvals/preview';
import { Calls } from './calls';
import { Items } from './items';
import { type Run, useRefreshOn, type Visit } from './live-run';
import { Parts, WithPart } from './parts';
import { PlaceLink, ShownRunContext } from './place';
import { RetryButton } from './retry';
import { VisitDocument } from './run.generated';
import classes from './run.module.css';
import { stepHeading, stepIn, stepPhrase } from './step-words';
import { formatTokens } from './words';

interface Props {
  run: Run;
  steps: Map<string, Step>;
  number: number;
  item: number | undefined;
}

/** A visit in a block, a branch or a clean-up: by default its latest. */
export function PartVisitDetail({
  id,
  number,
  ...rest
}: Omit<Props, 'run' | 'number'> & { id: string; number: number | undefined }): ReactNode {
  return (
    <WithPart id={id}>
      {(part) => <VisitDetail run={part} number={number ?? part.visitCount} {...rest} />}
    </WithPart>
  );
}

export function VisitDetail({ run, steps, number, item }: Props): ReactNode {
  const place = `${number}/${item}`;
  const [paging, setPaging] = useState<{ place: string; after: string | null }>();
  const callsAfter = paging?.place === place ? paging.after : null;
  const { data, error, refresh } = useLoad(
    VisitDocument,
    { id: run.id, number, item, callsAfter },
    { cache: false },
  );
  useRefreshOn((event) => event.visit === number || event.type === 'approval.status', refresh);

  const visit = data?.run.visit;
  if (!visit) {
    return (
      <div className={classes.detail}>
        {data ? (
          <Text size="sm">This run has no such visit. Pick one from the list.</Text>
        ) : error ? (
          <ErrorState error={error} onRetry={refresh} />
        ) : (
          <Loading />
        )}
      </div>
    );
  }

  const { nodes, pageInfo } = visit.calls;
  const parts = nodes.filter(({ kind }) => kind === 'part');
  const calls = nodes.filter(({ kind }) => kind !== 'part');
  const step = steps.get(visit.stepId);
  const preview = step && 'code' in step ? { code: step.code } : readPreview(visit.input);
  const isPrompt = preview !== undefined && 'prompt' in preview;
  const fansOut = visit.itemCounts.length > 0;
  // A call shows its own arguments, as they were sent, and a plain reply is the output.
  const showsInput = preview && !fansOut && !('values' in preview) && (isPrompt || nodes.length === 0);
  const showsOutput =
    calls.length === 0 || parts.length > 0 || (isPrompt && typeof visit.output !== 'string');
  return (
    <Stack key={visit.id} role="group" aria-label={`Visit ${visit.number}`} className={classes.detail}>
      <Heading run={run} visit={visit} description={step?.description} />
      <ErrorNote error={error} />
      {visit.error && (
        <Note
          tone={visit.endedAt ? STATUSES[visit.status].tone : 'attention'}
          title={visit.endedAt ? undefined : 'The attempt before failed'}
        >
          <LongText text={visit.error.message} />
        </Note>
      )}
      {visit.notices.map((notice, index) => (
        <Note key={index} tone="neutral" icon={Info}>
          {notice}
        </Note>
      ))}
      <LabelledValue label="Item" value={visit.itemValue} />
      {showsInput && <PreviewView preview={preview} />}
      {data.approvals.nodes
        .filter((approval) => approval.item === visit.item)
        .toReversed()
        .map((approval) => (
          <Outcome key={approval.id} approval={approval} link="See what was asked" />
        ))}
      {fansOut && <Items visit={visit} />}
      {parts.length > 0 && <Parts visit={visit} calls={parts} />}
      {calls.length > 0 && <Calls visit={{ ...visit, calls: { pageInfo, nodes: calls } }} />}
      {(callsAfter || pageInfo.hasNextPage) && (
        <Group gap="xs">
          <Button size="xs" variant="default" disabled={!callsAfter} onClick={() => setPaging(undefined)}>
            First calls
          </Button>
          <Button
            size="xs"
            variant="default"
            disabled={!pageInfo.hasNextPage}
            onClick={() => setPaging({ place, after: pageInfo.endCursor })}
          >
            Later calls
          </Button>
        </Group>
      )}
      <LabelledValue label="Log" value={visit.log} />
      {showsOutput && <LabelledValue label="Output" value={visit.output} />}
      <Conditions visit={visit} steps={steps} />
    </Stack>
  );
}

/** The way back to the step that holds a block or a branch. */
function Within({
  place: { runId, visit, item, stepId, branch },
}: {
  place: NonNullable<Run['place']>;
}): ReactNode {
  return (
    <div className={classes.quiet}>
      In {branch !== null && `the branch ${branch} of `}
      <PlaceLink
        runId={runId}
        place={{ visit, item: item ?? undefined, step: stepId }}
        className={classes.link}
      >
        {stepId}
        {item !== null && `, item ${item + 1}`}
      </PlaceLink>
    </div>
  );
}

function Heading({ run, visit, description }: { run: Run; visit: Visit; description?: string }): ReactNode {
  const { number, item, status, attempt, reused, startedAt, endedAt, costUsd } = visit;
  const shown = use(ShownRunContext);
  const spent = costUsd !== 0 || visit.inputTokens > 0;
  return (
    <Group justify="space-between" align="start" gap="xs">
      <Stack gap={2} miw={0}>
        {run.place && <Within place={run.place} />}
        <Group gap="xs">
          <Title order={3} fz="md">
            {item === null ? (
              stepHeading(visit)
            ) : (
              <>
                <PlaceLink runId={run.id} place={{ visit: number }} className={classes.link}>
                  {stepHeading(visit)}
                </PlaceLink>
                , item {item + 1}
              </>
            )}
          </Title>
          <StatusBadge status={status} />
          {attempt > 1 && <Tag>Attempt {attempt}</Tag>}
          {visit.undone && <Tag tone="attention">Undone</Tag>}
          {reused && <Tag>Reused from the earlier run</Tag>}
        </Group>
        {description && <Text size="sm">{description}</Text>}
        {startedAt && (
          <div className={classes.quiet}>
            <RelativeTime at={startedAt} /> · <Elapsed from={startedAt} to={endedAt} />
            {spent && ` · tokens ${formatTokens(visit)} · cost ${formatCost(costUsd)}`}
          </div>
        )}
      </Stack>
      {item === null && shown && shown.id === run.ownerId && <RetryButton run={shown} from={visit.stepId} />}
      {item === null && !run.ownerId && run.trigger !== 'cleanup' && (
        <RetryButton run={run} fromVisit={number} />
      )}
    </Group>
  );
}

function Conditions({
  visit: { conditions, nextStepId },
  steps,
}: { visit: Visit } & Pick<Props, 'steps'>): ReactNode {
  if (!conditions?.length && !nextStepId) return null;
  return (
    <Labelled label={conditions?.[0]?.kind === 'if' ? 'Why it was skipped' : 'What came next'}>
      <Stack gap="xs">
        {conditions?.map(({ kind, to, condition, held, reason }, index) => (
          <Group key={index} gap="xs" align="start" wrap="nowrap">
            <Tag tone={held ? 'active' : 'neutral'}>{held ? 'Held' : 'Did not hold'}</Tag>
            <div>
              {kind === 'if'
                ? 'Run'
                : kind === 'stop' || !to
                  ? 'Stop'
                  : `Go to ${stepPhrase(stepIn(steps, to))}`}
              {condition && (
                <>
                  {' if '}
                  <Code>{condition}</Code>
                </>
              )}
              {reason && (
                <Text component="div" size="sm" c="dimmed">
                  <LongText text={reason} />
                </Text>
              )}
            </div>
          </Group>
        ))}
        {nextStepId && (
          <Group gap={6}>
            <CornerDownRight /> Went to {stepPhrase(stepIn(steps, nextStepId))}
          </Group>
        )}
      </Stack>
    </Labelled>
  );
}
