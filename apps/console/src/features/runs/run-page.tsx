import { hasEnded, type Json, type Step } from '@forge/domain';
import { SimpleGrid } from '@mantine/core';
import { useParams, useSearch } from '@tanstack/react-router';
import { CircleDashed } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import { useLoad } from '../../api/query';
import { TextLink } from '../../ui/links';
import { Page, Section } from '../../ui/page';
import { EmptyState, ErrorNote, ErrorState, Loading } from '../../ui/states';
import { StatusBadge, Tag } from '../../ui/status';
import { LabelledValue } from '../../ui/value';
import { PendingApprovals } from '../approvals/pending-approvals';
import { asRunnable } from '../definitions/documents';
import { RetryButton, StopButton } from './controls';
import { FeedContext, type Run, useRunFeed } from './live-run';
import { Output } from './output';
import { RunDocument, RunOutputDocument, RunStartDocument } from './run.generated';
import classes from './run.module.css';
import { Facts, Standing } from './summary';
import { VisitDetail } from './visit-detail';
import { VisitList } from './visit-list';

const PARENT = (
  <TextLink to="/runs" activeOptions={{ exact: true }}>
    Runs
  </TextLink>
);

export function RunPage(): ReactNode {
  const { id } = useParams({ from: '/app/runs/$id' });
  const { data, error, refresh } = useLoad(RunDocument, { id }, { cache: false });
  if (data) return <RunView run={data.run} refresh={refresh} />;
  return (
    <Page title="Run" parent={PARENT}>
      {error ? <ErrorState error={error} onRetry={refresh} /> : <Loading />}
    </Page>
  );
}

function RunView({ run, refresh }: { run: Run; refresh: () => void }): ReactNode {
  const feed = useRunFeed(run, refresh);
  const start = useLoad(RunStartDocument, { id: run.id }, { cache: false }).data?.run;
  const ended = hasEnded(run.status);
  const badges = (
    <>
      <span role="status" aria-label="Run status">
        <StatusBadge status={run.status} />
      </span>
      {run.recovered && <Tag tone="attention">Recovered from an error</Tag>}
      {!run.trusted && <Tag>Untrusted</Tag>}
    </>
  );
  return (
    <FeedContext value={feed}>
      <Page
        title={run.title ?? run.name}
        parent={PARENT}
        badge={badges}
        actions={ended ? <RetryButton run={run} /> : <StopButton run={run} onStopped={refresh} />}
      >
        <Facts run={run} />
        <Standing run={run} />
        {!ended && <PendingApprovals runId={run.id} />}
        {run.status === 'succeeded' && <RunOutput id={run.id} />}
        <Section title="Steps">
          <Steps run={run} document={start?.document} />
        </Section>
        {start && <Inputs vars={start.vars} input={start.input} />}
      </Page>
    </FeedContext>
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
    </Section>
  );
}

function wholeNumber(text: string | undefined): number | undefined {
  return text && /^\d{1,9}$/.test(text) ? Number(text) : undefined;
}

/** With no visit in the URL, it shows the latest, and so follows a run that is moving. */
function Steps({ run, document }: { run: Run; document: Json | undefined }): ReactNode {
  const search = useSearch({ from: '/app/runs/$id' });
  const steps = useMemo(
    () => new Map<string, Step>(document ? asRunnable(document).steps?.map((step) => [step.id, step]) : []),
    [document],
  );
  if (run.visitCount === 0) {
    return (
      <EmptyState
        icon={CircleDashed}
        title={hasEnded(run.status) ? 'No step was reached' : 'No step has started yet'}
      >
        {hasEnded(run.status)
          ? 'The run ended before its first step.'
          : 'Each one appears here as the run reaches it.'}
      </EmptyState>
    );
  }
  const chosen = wholeNumber(search.visit);
  const number = chosen ?? run.visitCount;
  return (
    <div className={classes.steps}>
      <VisitList run={run} steps={steps} selected={number} following={chosen === undefined} />
      <VisitDetail run={run} steps={steps} number={number} item={wholeNumber(search.item)} />
    </div>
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
