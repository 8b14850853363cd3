import { formatCost, PUBLISH_REQUEST } from '@forge/domain';
import type { ReactNode } from 'react';
import { TextLink } from '../../ui/links';
import { Labelled } from '../../ui/page';
import { StatusBadge, statusOfRun, Tag } from '../../ui/status';
import { Elapsed, RelativeTime } from '../../ui/time';
import { pathOf } from '../definitions/words';
import { RunCost } from './cost';
import { RunLabels } from './finding/labels';
import type { Run } from './live-run';
import classes from './run.module.css';
import { formatTokens } from './words';

export function RunBadges({ run }: { run: Run }): ReactNode {
  return (
    <>
      <span role="status" aria-label="Run status">
        <StatusBadge status={statusOfRun(run)} />
      </span>
      {run.recovered && <Tag tone="attention">Recovered from an error</Tag>}
      {run.ofDraft && <Tag tone="attention">Draft</Tag>}
      {!run.trusted && <Tag>Untrusted</Tag>}
    </>
  );
}

export function Facts({ run }: { run: Run }): ReactNode {
  const { name, version, actor, createdAt, endedAt, spendCapUsd, parentId, retryOf } = run;
  return (
    <div className={classes.facts}>
      {name !== PUBLISH_REQUEST && (
        <Labelled label="Definition">
          <TextLink to={pathOf(run.kind)} params={{ name }} search={{ run: run.id }}>
            {name} v{version}
          </TextLink>
        </Labelled>
      )}
      <Labelled label="Started">
        <RelativeTime at={createdAt} /> by {actor.name}
      </Labelled>
      <Labelled label="Duration">
        <Elapsed from={createdAt} to={endedAt} />
      </Labelled>
      <Labelled label="Tokens">{formatTokens(run)}</Labelled>
      <Labelled label="Cost">
        <RunCost {...run} />
        {run.costIsReserved && ' (reserved)'}
        {spendCapUsd !== null && ` of ${formatCost(spendCapUsd)}`}
      </Labelled>
      {parentId && (
        <RunFact label={run.trigger === 'cleanup' ? 'Undo and finally of' : 'Called by'} id={parentId} />
      )}
      {run.replayId && (
        <Labelled label="Part of">
          <TextLink to="/replays/$id" params={{ id: run.replayId }}>
            A replay
          </TextLink>
        </Labelled>
      )}
      {run.evaluationRunId && (
        <Labelled label="A case of">
          <TextLink to="/results/$id" params={{ id: run.evaluationRunId }}>
            An evaluation
          </TextLink>
        </Labelled>
      )}
      {retryOf && <RunFact label="Retry of" id={retryOf} />}
      {run.retriedBy && <RunFact label="Retried by" id={run.retriedBy} />}
      {Object.keys(run.labels ?? {}).length > 0 && (
        <Labelled label="Labels">
          <RunLabels labels={run.labels} />
        </Labelled>
      )}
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
