import { COPILOT, hasEnded, PUBLISH_REQUEST } from '@forge/domain';
import { Navigate, useParams, useSearch } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useLoad } from '../../api/query';
import { TextLink } from '../../ui/links';
import { Page } from '../../ui/page';
import { Unloaded } from '../../ui/when-loaded';
import { AddCaseButton } from '../evaluations/add-case';
import { RetryButton } from './retry';
import { RunBody } from './run-body';
import { RunDocument } from './run.generated';
import { StopButton } from './stop-button';
import { Facts, RunBadges } from './summary';

const PARENT = (
  <TextLink to="/runs" activeOptions={{ exact: true }}>
    Runs
  </TextLink>
);

export function RunPage(): ReactNode {
  const { id } = useParams({ from: '/app/runs/$id' });
  const { data, error, refresh } = useLoad(RunDocument, { id }, { cache: false });
  const search = useSearch({ strict: false });
  if (!data) {
    return (
      <Page title="Run" parent={PARENT}>
        <Unloaded error={error} refresh={refresh} />
      </Page>
    );
  }
  const { run } = data;
  // A block or a branch has no page of its own.
  if (run.ownerId)
    return (
      <Navigate to="/runs/$id" params={{ id: run.ownerId }} search={{ ...search, part: run.id }} replace />
    );
  return (
    <Page
      title={run.title ?? run.name}
      parent={PARENT}
      badge={<RunBadges run={run} />}
      actions={
        hasEnded(run.status) ? (
          <>
            {!run.evaluationRunId &&
              !run.isTrial &&
              !run.replayId &&
              ![COPILOT, PUBLISH_REQUEST].includes(run.name) &&
              run.trigger !== 'cleanup' && <AddCaseButton runId={run.id} />}
            <RetryButton run={run} />
          </>
        ) : (
          <StopButton run={run} onStopped={refresh} />
        )
      }
    >
      <Facts run={run} />
      <RunBody key={run.id} run={run} refresh={refresh} usualView="list" />
    </Page>
  );
}
