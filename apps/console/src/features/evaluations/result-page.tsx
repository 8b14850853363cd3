import { formatCost } from '@forge/domain';
import { Button, Group, NativeSelect, Progress, SegmentedControl, Text } from '@mantine/core';
import { useParams, useSearch } from '@tanstack/react-router';
import { Download, ListChecks, Square } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../../api/client';
import { useLive } from '../../api/live';
import { useLoad } from '../../api/query';
import { useHasRole } from '../../app/session';
import { download } from '../../ui/download';
import { useSetFilters } from '../../ui/filters';
import { formatCount } from '../../ui/format';
import { TextLink } from '../../ui/links';
import { notifyError } from '../../ui/notify';
import { Page } from '../../ui/page';
import { PagedList } from '../../ui/paged-list';
import { EmptyState, Note } from '../../ui/states';
import { Tag } from '../../ui/status';
import { Elapsed, RelativeTime } from '../../ui/time';
import { Unloaded } from '../../ui/when-loaded';
import { RunCost } from '../runs/cost';
import { CaseCard, CHANGES } from './case-cards';
import { isEarlier } from './comparing';
import {
  CancelEvaluationDocument,
  CaseResultsDocument,
  ComparisonDocument,
  EvaluationsChangedDocument,
  ExportEvaluationDocument,
  ResultDocument,
  type ResultFragment,
  ResultsDocument,
} from './evaluations.generated';
import { Scores, Verdict } from './scores';

interface Props {
  result: ResultFragment;
}

const VIEWS = [
  { value: 'all', label: 'All' },
  { value: 'failed', label: 'Failed' },
  { value: 'passed', label: 'Passed' },
];

async function exportCsv({ id, target, version }: ResultFragment): Promise<void> {
  const { data } = await client.query({
    query: ExportEvaluationDocument,
    variables: { id },
    fetchPolicy: 'no-cache',
  });
  if (data) download(`${target}-v${version}-results.csv`, data.exportEvaluation);
}

export function ResultPage(): ReactNode {
  const { id } = useParams({ from: '/app/results/$id' });
  const { base } = useSearch({ from: '/app/results/$id' });
  const { data, error, refresh } = useLoad(ResultDocument, { id }, { cache: false });
  useLive(EvaluationsChangedDocument, refresh);
  const mayBuild = useHasRole('builder');
  if (!data)
    return (
      <Page title="Result">
        <Unloaded error={error} refresh={refresh} />
      </Page>
    );
  const result = data.evaluationRun;
  const {
    status,
    evaluation,
    target,
    version,
    caseCount,
    passedCases,
    failedCases,
    spend,
    actor,
    judgeModel,
  } = result;
  const parent = evaluation ? (
    <TextLink to="/evaluations/$name/{-$tab}" params={{ name: evaluation }}>
      {evaluation}
    </TextLink>
  ) : (
    <TextLink to="/results" search={{ target }} activeOptions={{ exact: true }}>
      Results
    </TextLink>
  );
  const badge = (
    <>
      <span role="status" aria-label="Result">
        <Verdict status={status} />
      </span>
      {result.sideEffects && <Tag tone="attention">With side effects</Tag>}
    </>
  );
  const description = (
    <>
      {passedCases} of {formatCount(caseCount, 'case')} passed, and {failedCases} failed · started{' '}
      <RelativeTime at={result.createdAt} /> by {actor.name} ·{' '}
      <Elapsed from={result.createdAt} to={result.endedAt} /> · cost{' '}
      <RunCost costUsd={spend.costUsd} costIsReserved={result.costIsReserved} />
      {spend.capUsd !== null && ` of ${formatCost(spend.capUsd)}`}
      {judgeModel && ` · judged by ${judgeModel}`}
    </>
  );
  const actions =
    status === 'running' ? (
      mayBuild && (
        <Button
          variant="default"
          leftSection={<Square />}
          onClick={() =>
            void client
              .mutate({ mutation: CancelEvaluationDocument, variables: { id } })
              .then(refresh, notifyError)
          }
        >
          Cancel
        </Button>
      )
    ) : (
      <Button
        variant="default"
        leftSection={<Download />}
        onClick={() => void exportCsv(result).catch(notifyError)}
      >
        Export CSV
      </Button>
    );
  return (
    <Page
      title={`${target} v${version}`}
      parent={parent}
      badge={badge}
      description={description}
      actions={actions}
    >
      {status === 'running' && (
        <Progress aria-label="Cases done" value={(100 * (passedCases + failedCases)) / caseCount} />
      )}
      {result.cappedCases > 0 && (
        <Note
          tone="attention"
          title={`The cap left no room for ${result.cappedCases} of ${formatCount(caseCount, 'case')}`}
        >
          Those count as failed, so these scores do not show how good v{version} is, and they are not plotted.
          Run it again with a higher cap.
        </Note>
      )}
      {base ? <Comparison result={result} baseId={base} /> : <Cases result={result} />}
    </Page>
  );
}

function CompareWith({ result: { id, target }, baseId = '' }: Props & { baseId?: string }): ReactNode {
  const setFilters = useSetFilters();
  const others =
    useLoad(ResultsDocument, { target }).data?.evaluationRuns.nodes.filter(
      (each) => each.id !== id && each.scores,
    ) ?? [];
  const choices = others.map((other) => ({
    value: other.id,
    label: `${other.evaluation ?? 'Unsaved cases'}: v${other.version}, ${other.passedCases} of ${other.caseCount} passed, ${new Date(other.createdAt).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' })}`,
  }));
  if (choices.length === 0 && !baseId) return null;
  return (
    <NativeSelect
      aria-label="Compare with"
      maw="100%"
      data={[{ value: '', label: baseId ? 'Stop comparing' : 'Compare with…' }, ...choices]}
      value={baseId}
      onChange={({ target: { value } }) => setFilters({ base: value, show: undefined })}
    />
  );
}

function Cases({ result }: Props): ReactNode {
  const { show, after } = useSearch({ from: '/app/results/$id' });
  const status = show === 'failed' || show === 'passed' ? show : undefined;
  const query = useLoad(CaseResultsDocument, { id: result.id, status, after }, { cache: false });
  useLive(EvaluationsChangedDocument, query.refresh);
  const setFilters = useSetFilters();
  const empty = (
    <EmptyState icon={ListChecks} title={`No case has ${status}`}>
      Choose All to see the others.
    </EmptyState>
  );
  return (
    <>
      <Scores result={result} />
      <Group justify="space-between" gap="xs">
        <SegmentedControl
          aria-label="Show"
          data={VIEWS}
          value={status ?? 'all'}
          onChange={(value) => setFilters({ show: value === 'all' ? undefined : value })}
        />
        <CompareWith result={result} />
      </Group>
      <PagedList query={query} select={(data) => data.evaluationCases} empty={empty}>
        {(cases) =>
          cases.map((each) => <CaseCard key={each.number} outcomes={[{ label: 'Output', result: each }]} />)
        }
      </PagedList>
    </>
  );
}

function Comparison({ result, baseId }: Props & { baseId: string }): ReactNode {
  const { data, error, refresh } = useLoad(ResultDocument, { id: baseId }, { cache: false });
  if (!data) return <Unloaded error={error} refresh={refresh} />;
  return <Pairs result={result} other={data.evaluationRun} />;
}

function Pairs({ result, other }: Props & { other: ResultFragment }): ReactNode {
  const { after } = useSearch({ from: '/app/results/$id' });
  const [earlier, later] = isEarlier(result, other) ? [result, other] : [other, result];
  const query = useLoad(ComparisonDocument, { id: later.id, baseId: earlier.id, after }, { cache: false });
  useLive(EvaluationsChangedDocument, query.refresh);
  const { compareEvaluations } = query.data ?? {};
  const counts = compareEvaluations?.counts.filter(({ count }) => count > 0) ?? [];
  return (
    <>
      <Scores result={result} other={other} />
      <Group justify="space-between" gap="xs">
        <Text size="sm" fw={500}>
          From v{earlier.version} to v{later.version}:{' '}
          {counts.map(({ change, count }) => `${count} ${CHANGES[change].label.toLowerCase()}`).join(', ')}
        </Text>
        <CompareWith result={result} baseId={other.id} />
      </Group>
      <PagedList query={query} select={(data) => data.compareEvaluations} empty={null}>
        {(pairs) =>
          pairs.map((pair) => (
            <CaseCard
              key={`${pair.before?.number}/${pair.after?.number}`}
              change={pair.change}
              outcomes={[
                { label: `Before, v${earlier.version}`, result: pair.before },
                { label: `After, v${later.version}`, result: pair.after },
              ]}
            />
          ))
        }
      </PagedList>
    </>
  );
}
