import { formatCost, formatShare } from '@forge/domain';
import { Text } from '@mantine/core';
import { useSearch } from '@tanstack/react-router';
import { FlaskConical } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLive } from '../../api/live';
import { useLoad } from '../../api/query';
import { type Column, DataTable, RowLink } from '../../ui/data-table';
import { PagedList } from '../../ui/paged-list';
import { EmptyState } from '../../ui/states';
import { RelativeTime } from '../../ui/time';
import { EvaluationsChangedDocument, type ResultFragment, ResultsDocument } from './evaluations.generated';
import { ScorePlot } from './score-plot';
import { Verdict } from './scores';

const COLUMNS: Column<ResultFragment>[] = [
  {
    title: 'Ran',
    width: 200,
    cell: ({ id, target, version }) => (
      <RowLink to="/results/$id" params={{ id }}>
        {target} v{version}
      </RowLink>
    ),
  },
  { title: 'Result', width: 120, cell: ({ status }) => <Verdict status={status} /> },
  { title: 'Passed', width: 100, cell: ({ passedCases, caseCount }) => `${passedCases} of ${caseCount}` },
  {
    title: 'Scores',
    optional: true,
    cell: ({ scores }) => (
      <Text size="sm" c="dimmed" textWrap="wrap">
        {scores
          ?.map(
            ({ scorer, value, modelLabelled }) =>
              `${scorer} ${formatShare(value)}${modelLabelled ? ' (model-labelled)' : ''}`,
          )
          .join(', ')}
      </Text>
    ),
  },
  {
    title: 'Cost',
    width: 100,
    align: 'right',
    optional: true,
    cell: ({ spend }) => formatCost(spend.costUsd),
  },
  { title: 'Started', width: 140, optional: true, cell: ({ createdAt }) => <RelativeTime at={createdAt} /> },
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
