import { BUDGET_WARNING, formatUsd } from '@forge/domain';
import { Group, Progress, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { type Loaded, useLoad, useRefreshEvery } from '../../api/query';
import { type Column, DataTable } from '../../ui/data-table';
import { RelativeTime } from '../../ui/time';
import { asDocument } from '../definitions/documents';
import { BudgetsDocument, type BudgetsQuery } from './budgets.generated';

export type BudgetRow = BudgetsQuery['budgets'][number];

const LOOK_AGAIN_MS = 10_000;

export function useBudgets(): Loaded<BudgetsQuery> {
  const query = useLoad(BudgetsDocument, {}, { cache: false });
  useRefreshEvery(Boolean(query.data?.budgets.length) && LOOK_AGAIN_MS, query.refresh);
  return query;
}

function Spent({ name, spentUsd, reservedUsd, capUsd, per }: BudgetRow): ReactNode {
  const share = spentUsd / capUsd;
  const color =
    share >= 1 ? 'var(--tone-bad)' : share >= BUDGET_WARNING ? 'var(--tone-attention)' : undefined;
  return (
    <>
      <Group justify="space-between" gap="xs" wrap="nowrap">
        <Text size="sm">
          {formatUsd(spentUsd)} of {formatUsd(capUsd)} a {per}
        </Text>
        <Text size="sm" c="dimmed">
          {Math.floor(100 * share + 1e-9)}%
        </Text>
      </Group>
      <Progress
        aria-label={`Spent of ${name}`}
        value={Math.min(100, 100 * share)}
        color={color}
        size="sm"
        my={4}
      />
      {reservedUsd > 0 && (
        <Text size="xs" c="dimmed">
          {formatUsd(reservedUsd)} more is set aside for calls under way
        </Text>
      )}
    </>
  );
}

const COLUMNS: Column<BudgetRow>[] = [
  {
    title: 'Budget',
    cell: ({ name, document }) => (
      <>
        <Text size="sm" fw={500} truncate>
          {name}
        </Text>
        <Text size="xs" c="dimmed" truncate>
          {asDocument<'budget'>(document).of?.join(', ') ?? 'The whole workspace'}
        </Text>
      </>
    ),
  },
  { title: 'Spent', cell: (row) => <Spent {...row} /> },
  { title: 'Resets', width: 140, optional: true, cell: ({ resetsAt }) => <RelativeTime at={resetsAt} /> },
];

export function BudgetTable({
  rows,
  more = [],
}: {
  rows: BudgetRow[];
  more?: Column<BudgetRow>[];
}): ReactNode {
  return <DataTable label="Budgets" columns={[...COLUMNS, ...more]} rows={rows} />;
}
