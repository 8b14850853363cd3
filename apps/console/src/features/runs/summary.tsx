import { Stack } from '@mantine/core';
import { CirclePause, ServerOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatCost } from '../../ui/format';
import { TextLink } from '../../ui/links';
import { LongText } from '../../ui/long-text';
import { Labelled } from '../../ui/page';
import { Note } from '../../ui/states';
import { STATUSES } from '../../ui/status';
import { Elapsed, RelativeTime, TimeLeft } from '../../ui/time';
import type { Run } from './live-run';
import classes from './run.module.css';
import { formatTokens } from './words';

export function Facts({ run }: { run: Run }): ReactNode {
  const { name, version, actor, createdAt, endedAt, costUsd, spendCapUsd, parentId, retryOf } = run;
  return (
    <div className={classes.facts}>
      <Labelled label="Definition">
        <TextLink to="/runs" search={{ of: name }} title="All of its runs">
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
export function Standing({ run: { status, error, waitingFor } }: { run: Run }): ReactNode {
  if (error) {
    const { tone, icon } = STATUSES[status];
    return (
      <Note tone={tone} icon={icon}>
        <LongText text={error.message} />
      </Note>
    );
  }
  if (waitingFor.length === 0) return null;
  // Several approvals often wait for the same people.
  const waits = new Map(waitingFor.map((wait) => [`${wait.message}${wait.runId}`, wait]));
  return (
    <Note tone="attention" icon={waitingFor[0]?.kind === 'worker' ? ServerOff : CirclePause}>
      <Stack gap={2}>
        {[...waits].map(([key, { message, until, runId }]) => (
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
          </div>
        ))}
      </Stack>
    </Note>
  );
}
