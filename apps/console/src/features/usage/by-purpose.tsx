import type { ReactNode } from 'react';
import { type Column, DataTable } from '../../ui/data-table';
import { Section } from '../../ui/page';
import { formatSpend } from './figures';
import type { UsageQuery } from './usage.generated';

type Row = UsageQuery['usage']['purposes'][number];

const PURPOSES: Record<Row['purpose'], string> = {
  run: 'Runs',
  judge: 'Judges of evaluations',
  goldenSet: 'Writing golden sets',
  generation: 'Generating agents',
  embedding: 'Embedding documents and searches',
  modelTest: 'Tests of models',
};

const COLUMNS: Column<Row & { id: string }>[] = [
  { title: 'Spent on', cell: ({ purpose }) => PURPOSES[purpose] },
  { title: 'Spend', align: 'right', width: 150, cell: formatSpend },
];

export function ByPurpose({ purposes }: { purposes: Row[] }): ReactNode {
  return (
    <Section title="By purpose" description="Every paid call. Its spend stays when its run is deleted.">
      <DataTable
        label="By purpose"
        columns={COLUMNS}
        rows={purposes.map((row) => ({ ...row, id: row.purpose }))}
      />
    </Section>
  );
}
