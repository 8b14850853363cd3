import { Stack } from '@mantine/core';
import { CirclePause, ServerOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { useHasRole } from '../../app/session';
import { formatCost } from '../../ui/format';
import { TextLink } from '../../ui/links';
import { LongText } from '../../ui/long-text';
import { Labelled } from '../../ui/page';
import { Note } from '../../ui/states';
import { StatusBadge, STATUSES, Tag } from '../../ui/status';
import { Elapsed, RelativeTime, TimeLeft } from '../../ui/time';
import type { Run } from './live-run';
import classes from './run.module.css';
import { SendEventButton } from './send-event';
import { formatTokens } from './words';

export function RunBadges({ run }: { run: Run }): ReactNode {
  return (
    <>
      <span role="status" aria-label="Run status">
        <StatusBadge status={run.status} />
      </span>
      {run.recovered && <Tag tone="attention">Recovered from an error</Tag>}
      {!run.trusted && <Tag>Untrusted</Tag>}
    </>
  );
}

export function Facts({ run }: { run: Run }): ReactNode {
  const { name, version, actor, createdAt, endedAt, costUsd, spendCapUsd, parentId, retryOf } = run;
  return (
    <div className={classes.facts}>
      <Labelled label="Definition">
        <TextLink
          to={run.kind === 'agent' ? '/agents/$name' : '/workflows/$name'}
          params={{ name }}
          search={{ run: run.id }}
        >
          {name} v{version}
        </TextLink>
      </Labelled>
      <Labelled label="Started">
        <RelativeTime at={createdAt} /> by {actor.name}
      </Labelled>
      <Labelled label="Duration">
        <Elapsed from={createdAt} to={endedAt} />
      </Labelled>
      <Labelled label="Tokens">{formatTokens(run)}</Labelled>
      <Labelled label="Cost">
        {formatCost(costUsd)}
        {spendCapUsd !== null && ` of ${formatCost(spendCapUsd)}`}
      </Labelled>
      {parentId && <RunFact label="Called by" id={parentId} />}
      {run.evaluationRunId && (
        <Labelled label="A case of">
          <TextLink to="/results/$id" params={{ id: run.evaluationRunId }}>
            An evaluation
          </TextLink>
        </Labelled>
      )}
      {retryOf && <RunFact label="Retry of" id={retryOf} />}
    </div>
  );
}

function RunFact({ label, id }: { label: string; id: string }): ReactNode {
  return (
    <Labelled label={label}>
      <TextLink to="/runs/$id" params={{ id }}>
        Run {id.slice(-8)}
      </TextLink>
    </Labelled>
  );
}

/** Why the run is not moving, or why it ended as it did. */
export function Standing({
  run: { id, status, error, waitingFor, canControl },
}: {
  run: Pick<Run, 'id' | 'status' | 'error' | 'waitingFor' | 'canControl'>;
}): ReactNode {
  const addsModels = useHasRole('admin');
  if (error) {
    const { tone, icon } = STATUSES[status];
    return (
      <Note tone={tone} icon={icon}>
        <LongText text={error.message} />
        {error.code === 'no_model' && addsModels && (
          <TextLink to="/settings/models" underline="always" display="block" c="inherit" fw={500}>
            Set up a model
          </TextLink>
        )}
      </Note>
    );
  }
  if (waitingFor.length === 0) return null;
  // Several approvals often wait for the same people.
  const waits = new Map(waitingFor.map((wait) => [`${wait.message}${wait.runId}`, wait]));
  return (
    <Note tone="attention" icon={waitingFor[0]?.kind === 'worker' ? ServerOff : CirclePause}>
      <Stack gap={2}>
        {[...waits].map(([key, { message, until, runId, event }]) => (
          <div key={key}>
            {message}{' '}
            {until && (
              <>
                <TimeLeft until={until} /> left.
              </>
            )}
            {runId && (
              <TextLink to="/runs/$id" params={{ id: runId }} underline="always">
                Open that run
              </TextLink>
            )}
            {event && canControl && <SendEventButton runId={id} event={event} />}
          </div>
        ))}
      </Stack>
    </Note>
  );
}
