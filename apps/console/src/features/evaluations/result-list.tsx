import { formatShare } from '@forge/domain';
import { Text } from '@mantine/core';
import { useSearch } from '@tanstack/react-router';
import { FlaskConical } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLive } from '../../api/live';
import { useLoad } from '../../api/query';
import { type Column, DataTable, RowLink } from '../../ui/data-table';
import { PagedList } from '../../ui/paged-list';
import { EmptyState } from '../../ui/states';
import { Tag } from '../../ui/status';
import { ExactTime } from '../../ui/time';
import { RunCost } from '../runs/cost';
import { EvaluationsChangedDocument, type ResultFragment, ResultsDocument } from './evaluations.generated';
import { ScorePlot } from './score-plot';
import { Verdict } from './scores';

const COLUMNS: Column<ResultFragment>[] = [
  {
    title: 'Ran',
    width: 180,
    cell: ({ id, target, version, ofDraft, evaluation }) => (
      <>
        <RowLink to="/results/$id" params={{ id }}>
          {target} v{version}
          {ofDraft && ', draft'}
        </RowLink>
        <Text size="xs" c="dimmed" truncate>
          {evaluation}
        </Text>
      </>
    ),
  },
  {
    title: 'Result',
    width: 130,
    cell: ({ status, cappedCases }) =>
      cappedCases > 0 && status === 'failed' ? (
        <Tag tone="attention">Met its cap</Tag>
      ) : (
        <Verdict status={status} />
      ),
  },
  { title: 'Passed', width: 100, cell: ({ passedCases, caseCount }) => `${passedCases} of ${caseCount}` },
  {
    title: 'Scores',
    cell: ({ scores }) =>
      scores && (
        <Text size="sm" c="dimmed" textWrap="wrap">
          {scores
            .map(
              ({ scorer, value, modelLabelled }) =>
                `${scorer} ${formatShare(value)}${modelLabelled ? ' (model-labelled)' : ''}`,
            )
            .join(', ')}
        </Text>
      ),
  },
  {
    title: 'Cost',
    width: 136,
    align: 'right',
    cell: ({ spend, costIsReserved }) => <RunCost costUsd={spend.costUsd} costIsReserved={costIsReserved} />,
  },
  { title: 'Started', width: 220, cell: ({ createdAt }) => <ExactTime at={createdAt} /> },
];

/** Those of one evaluation or of one target are plotted too. */
export function ResultList({ evaluation, target }: { evaluation?: string; target?: string }): ReactNode {
  const { after } = useSearch({ strict: false });
  const query = useLoad(ResultsDocument, { evaluation, target, after });
  useLive(EvaluationsChangedDocument, query.refresh);
  const empty = (
    <EmptyState icon={FlaskConical} title="No results yet">
      Run an evaluation, here or with forge eval.
    </EmptyState>
  );
  return (
    <PagedList query={query} select={(data) => data.evaluationRuns} empty={empty}>
      {(rows) => (
        <>
          {(evaluation ?? target) && <ScorePlot results={rows} />}
          <DataTable label="Results" columns={COLUMNS} rows={rows} />
        </>
      )}
    </PagedList>
  );
}
