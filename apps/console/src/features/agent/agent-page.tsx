import { formatCost, hasEnded, stepsOf } from '@forge/domain';
import { Group, Stack, Text } from '@mantine/core';
import { useNavigate, useParams, useSearch } from '@tanstack/react-router';
import { ShieldCheck, Zap } from 'lucide-react';
import { type ReactNode, useEffect, useMemo } from 'react';
import { useLive } from '../../api/live';
import { useLoad } from '../../api/query';
import { ButtonLink, TextLink } from '../../ui/links';
import { Page } from '../../ui/page';
import { Tag } from '../../ui/status';
import { Elapsed, RelativeTime } from '../../ui/time';
import { Unloaded } from '../../ui/when-loaded';
import { StepCanvas } from '../canvas/step-canvas';
import { asRunnable } from '../definitions/documents';
import { pathOf } from '../definitions/words';
import { RunsChangedDocument, RunsDocument } from '../runs/list.generated';
import { DraftNote } from '../publishing/draft-note';
import { RetryButton } from '../runs/retry';
import { RunBody } from '../runs/run-body';
import { RunDocument } from '../runs/run.generated';
import { StopButton } from '../runs/stop-button';
import { RunBadges } from '../runs/summary';
import { About, type Definition } from './about';
import { Actions } from './actions';
import { AgentViewDocument } from './agent.generated';
import classes from './agent.module.css';
import { RunHistory } from './run-history';

export function AgentPage(): ReactNode {
  const { name = '' } = useParams({ strict: false });
  return <AgentView key={name} name={name} />;
}

/** An agent or a workflow, with its runs. */
function AgentView({ name }: { name: string }): ReactNode {
  const { data, error, refresh } = useLoad(AgentViewDocument, { name });
  if (!data)
    return (
      <Page title={name} width="full">
        <Unloaded error={error} refresh={refresh} />
      </Page>
    );

  const { kind, title, version, trusted, untrustedParts, utility, visibility } = data.definition;
  const [part] = untrustedParts;
  const parent = (
    <TextLink to={kind === 'agent' ? '/agents' : '/workflows'} activeOptions={{ exact: true }}>
      {kind === 'agent' ? 'Agents' : 'Workflows'}
    </TextLink>
  );
  const badges = (
    <>
      {version === 0 ? (
        <Tag tone="attention">Draft</Tag>
      ) : trusted && part ? (
        <Tag tone="attention">Untrusted {part.kind}</Tag>
      ) : trusted ? (
        <Tag tone="good">
          <ShieldCheck /> Trusted
        </Tag>
      ) : (
        <Tag>Untrusted</Tag>
      )}
      {utility && <Tag>Utility</Tag>}
      {visibility === 'private' && <Tag>Private</Tag>}
    </>
  );
  const triggers = !utility && version > 0 && (
    <ButtonLink to={`${pathOf(kind)}/triggers`} params={{ name }} variant="default" leftSection={<Zap />}>
      Triggers
    </ButtonLink>
  );
  return (
    <Page title={title ?? name} parent={parent} badge={badges} actions={triggers} width="full">
      <DraftNote definition={data.definition} />
      <Panes definition={data.definition} onChanged={refresh} />
    </Page>
  );
}

/** With no run in the URL, it puts the newest there, so that a later one never replaces a question being read. */
function Panes({ definition, onChanged }: { definition: Definition; onChanged: () => void }): ReactNode {
  const { run, after } = useSearch({ strict: false });
  const runs = useLoad(RunsDocument, { filter: { of: definition.name }, after }, { cache: false });
  useLive(RunsChangedDocument, runs.refresh);
  const rows = runs.data?.runs.nodes;
  const chosenId = run ?? rows?.[0]?.id;
  const navigate = useNavigate();
  useEffect(() => {
    if (!run && chosenId)
      void navigate({
        to: '.',
        search: (old) => ({ ...old, run: old.run ?? chosenId }),
        replace: true,
        resetScroll: false,
      });
  }, [run, chosenId, navigate]);

  const chosen = rows?.find(({ id }) => id === chosenId);
  const runnable = asRunnable(definition.document);
  const steps = useMemo(() => stepsOf(runnable), [runnable]);
  return (
    <div className={classes.panes}>
      <Stack gap="lg">
        <Actions definition={definition} run={chosen} onStopped={runs.refresh} onChanged={onChanged} />
        <About definition={definition} />
        <RunHistory query={runs} chosenId={chosenId} />
      </Stack>
      {chosenId ? (
        <ChosenRun
          key={chosenId}
          id={chosenId}
          latestVersion={definition.version}
          hasStop={Boolean(rows && !chosen)}
        />
      ) : (
        rows && (
          <div className={classes.idle}>
            <StepCanvas steps={steps} finalSteps={runnable.finally} />
          </div>
        )
      )}
    </div>
  );
}

interface ChosenProps {
  id: string;
  latestVersion: number;
  /** The left pane stops only a run that it lists. */
  hasStop: boolean;
}

function ChosenRun({ id, latestVersion, hasStop }: ChosenProps): ReactNode {
  const { data, error, refresh } = useLoad(RunDocument, { id }, { cache: false });
  if (!data) return <Unloaded error={error} refresh={refresh} />;
  const { run } = data;
  return (
    <Stack gap="md">
      <Group gap="xs" mih={36}>
        <RunBadges run={run} />
        {run.version !== latestVersion && <Tag>Version {run.version}</Tag>}
        <Text size="sm" c="dimmed" mr="auto">
          Started <RelativeTime at={run.createdAt} /> · <Elapsed from={run.createdAt} to={run.endedAt} /> ·
          cost {formatCost(run.costUsd)}
        </Text>
        {hasStop && !hasEnded(run.status) && <StopButton run={run} onStopped={refresh} />}
        <RetryButton run={run} />
        <ButtonLink to="/runs/$id" params={{ id }} variant="default">
          Open the run
        </ButtonLink>
      </Group>
      <RunBody run={run} refresh={refresh} usualView="canvas" />
    </Stack>
  );
}
