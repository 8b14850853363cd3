import { hasEnded, type Json } from '@forge/domain';
import { SimpleGrid } from '@mantine/core';
import type { ReactNode } from 'react';
import { useLoad } from '../../api/query';
import { Section } from '../../ui/page';
import { ErrorNote } from '../../ui/states';
import { LabelledValue } from '../../ui/value';
import { PendingApprovals } from '../approvals/pending-approvals';
import { Sources } from '../knowledge/passages';
import { Cleanup } from './cleanup';
import { RunFiles } from './files/file-list';
import { CleanupContext, FeedContext, type Run, useRunFeed } from './live-run';
import { Output } from './output';
import { type RunViewName, ShownRunContext } from './place';
import { RunSteps } from './run-steps';
import { RunOutputDocument, RunStartDocument } from './run.generated';
import classes from './run.module.css';
import { Standing } from './standing';

interface Props {
  run: Run;
  refresh: () => void;
  /** The canvas comes before the results, and the list after them. */
  usualView: RunViewName;
}

/** All of a run but its heading, kept up to date. */
export function RunBody({ run, refresh, usualView }: Props): ReactNode {
  const feed = useRunFeed(run, refresh);
  const { data, error } = useLoad(RunStartDocument, { id: run.id }, { cache: false });
  const start = data?.run;
  const steps = <RunSteps run={run} document={start?.document} usualView={usualView} />;
  return (
    <ShownRunContext value={run}>
      <CleanupContext value={run.cleanups.map(({ cursor }) => cursor).join()}>
        <FeedContext value={feed}>
          <Standing run={run} />
          {!start && <ErrorNote error={error} />}
          {!hasEnded(run.status) && <PendingApprovals runId={run.id} />}
          {run.cleanups.map(({ id }) => (
            <Cleanup key={id} id={id} onMoved={refresh} />
          ))}
          {usualView === 'canvas' && steps}
          {run.status === 'succeeded' && <RunOutput id={run.id} />}
          <RunFiles run={run} />
          {usualView !== 'canvas' && steps}
          {start && <Inputs vars={start.vars} input={start.input} />}
        </FeedContext>
      </CleanupContext>
    </ShownRunContext>
  );
}

function RunOutput({ id }: { id: string }): ReactNode {
  const { data, error } = useLoad(RunOutputDocument, { id }, { cache: false });
  if (!data || data.run.output === null) return <ErrorNote error={error} />;
  return (
    <Section title="Output">
      <div className={classes.output} tabIndex={0}>
        <Output value={data.run.output} />
      </div>
      <Sources sources={data.run.sources} />
    </Section>
  );
}

function Inputs({ vars, input }: { vars: Json; input: Json }): ReactNode {
  const hasVars = Object.keys(vars ?? {}).length > 0;
  const hasInput = input !== null && input !== '';
  if (!hasVars && !hasInput) return null;
  return (
    <Section title="Started with">
      <SimpleGrid cols={{ base: 1, sm: hasVars && hasInput ? 2 : 1 }}>
        {hasVars && <LabelledValue label="Variables" value={vars} />}
        {hasInput && <LabelledValue label="Input" value={input} />}
      </SimpleGrid>
    </Section>
  );
}
