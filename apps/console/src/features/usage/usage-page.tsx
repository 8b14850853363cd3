import { formatUsd } from '@forge/domain';
import { Paper, SegmentedControl, Select, SimpleGrid, Text } from '@mantine/core';
import { useSearch } from '@tanstack/react-router';
import { ChartColumn } from 'lucide-react';
import type { CSSProperties, ReactNode } from 'react';
import { useLoad } from '../../api/query';
import { useHasRole } from '../../app/session';
import { type Column, DataTable, RowLink } from '../../ui/data-table';
import { useSetFilters } from '../../ui/filters';
import { formatCount } from '../../ui/format';
import { TextLink } from '../../ui/links';
import { Labelled, Page, Section } from '../../ui/page';
import { EmptyState, Note } from '../../ui/states';
import { WhenLoaded } from '../../ui/when-loaded';
import { BudgetsSection } from '../budgets/usage-section';
import { ByPurpose } from './by-purpose';
import { DayChart } from './day-chart';
import { formatDay, formatSpend, isPartial, type Totals } from './figures';
import { UsageDocument, type UsageQuery } from './usage.generated';
import classes from './usage.module.css';

type Usage = UsageQuery['usage'];

const PERIODS = ['7', '30', '90', '365'];
const VIEWS = [
  { value: '', label: 'Chart' },
  { value: 'table', label: 'Table' },
];

const DAY_COLUMNS: Column<Usage['days'][number] & { id: string }>[] = [
  { title: 'Day', cell: ({ day }) => formatDay(day) },
  { title: 'Runs', align: 'right', cell: ({ runs }) => formatCount(runs) },
  { title: 'Failures', align: 'right', cell: ({ failures }) => formatCount(failures) },
  { title: 'Spend', align: 'right', width: 150, cell: formatSpend },
];

export function UsagePage(): ReactNode {
  const search = useSearch({ from: '/app/usage' });
  const days = PERIODS.find((period) => period === search.days) ?? '30';
  const asTable = search.view === 'table';
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  const query = useLoad(UsageDocument, { days: Number(days), timeZone });
  const setFilters = useSetFilters();
  const isAdmin = useHasRole('admin');
  const actions = (
    <>
      <SegmentedControl
        aria-label="View"
        data={VIEWS}
        value={asTable ? 'table' : ''}
        onChange={(view) => setFilters({ view })}
      />
      <Select
        aria-label="Period"
        w={150}
        allowDeselect={false}
        data={PERIODS.map((value) => ({ value, label: `Last ${value} days` }))}
        value={days}
        onChange={(value) => setFilters({ days: value ?? undefined })}
      />
    </>
  );
  return (
    <Page
      title="Usage"
      description={`The runs and the spend that you can see, by day in ${timeZone}.`}
      actions={actions}
    >
      {isAdmin && <BudgetsSection />}
      <WhenLoaded query={query}>
        {({ usage }) =>
          usage.purposes.length === 0 ? (
            <EmptyState icon={ChartColumn} title="No runs in this period">
              Pick a longer one, or run an agent or a workflow.
            </EmptyState>
          ) : (
            <>
              <Headline total={usage.total} />
              {asTable ? (
                <Section title="By day">
                  <DataTable
                    label="By day"
                    columns={DAY_COLUMNS}
                    rows={usage.days.map((day) => ({ ...day, id: day.day })).reverse()}
                  />
                </Section>
              ) : (
                <Charts usage={usage} />
              )}
              {usage.agents.length > 0 && <ByAgent agents={usage.agents} />}
              <ByPurpose purposes={usage.purposes} />
            </>
          )
        }
      </WhenLoaded>
    </Page>
  );
}

function Headline({ total }: Pick<Usage, 'total'>): ReactNode {
  const isAdmin = useHasRole('admin');
  const figures = {
    Runs: formatCount(total.runs),
    Failures: formatCount(total.failures),
    Spend: formatSpend(total),
  };
  const modelRuns = total.unpricedRuns - total.outsideRuns;
  const unpriced = [
    ...(modelRuns > 0 ? [formatCount(modelRuns, 'run')] : []),
    ...(total.unpricedCalls > 0 ? [`${formatCount(total.unpricedCalls, 'call')} outside runs`] : []),
  ];
  return (
    <>
      <SimpleGrid cols={{ base: 1, xs: 3 }}>
        {Object.entries(figures).map(([label, figure]) => (
          <Paper key={label} withBorder px="md" py="sm">
            <Labelled label={label}>
              <Text fz={22} fw={600} lh={1.2}>
                {figure}
              </Text>
            </Labelled>
          </Paper>
        ))}
      </SimpleGrid>
      {total.outsideRuns > 0 && (
        <Note tone="neutral">
          The cost of {formatCount(total.outsideRuns, 'run')} is unknown, because a runtime or an outside
          agent did the work and reported no cost.
        </Note>
      )}
      {unpriced.length > 0 && (
        <Note tone="neutral">
          The cost of {unpriced.join(' and ')} is unknown, because a model had no price.{' '}
          {isAdmin && (
            <TextLink to="/settings/models" underline="always">
              Set prices for later runs
            </TextLink>
          )}
        </Note>
      )}
    </>
  );
}

function Charts({ usage: { days, total } }: { usage: Usage }): ReactNode {
  const describeRuns = ({ runs, failures }: Totals): string =>
    `${formatCount(runs, 'run')}, ${formatCount(failures)} failed`;
  return (
    <SimpleGrid cols={{ base: 1, md: 2 }}>
      <DayChart
        title="Runs by day"
        summary={describeRuns(total)}
        days={days}
        series={[
          { label: 'Failed', fill: 'bad', value: ({ failures }) => failures },
          { label: 'Others', fill: 'main', value: ({ runs, failures }) => runs - failures },
        ]}
        least={2}
        format={(count) => formatCount(count)}
        describe={describeRuns}
      />
      <DayChart
        title="Spend by day"
        summary={formatSpend(total)}
        days={days}
        series={[{ label: 'Known', fill: 'main', value: ({ costUsd }) => costUsd }]}
        partial={{ label: 'Unknown', applies: isPartial }}
        least={0.001}
        format={formatUsd}
        describe={formatSpend}
      />
    </SimpleGrid>
  );
}

function ByAgent({ agents }: Pick<Usage, 'agents'>): ReactNode {
  type Row = Usage['agents'][number] & { id: string };
  function meter(
    key: 'runs' | 'failures' | 'costUsd',
    words: (totals: Totals) => string,
  ): Column<Row>['cell'] {
    const most = Math.max(...agents.map((agent) => agent[key]));
    const longest = Math.max(...agents.map((agent) => words(agent).length));
    return (row) => (
      <div className={classes.meter} style={{ '--figure': `${longest + 1}ch` } as CSSProperties}>
        {words(row)}
        {row[key] > 0 && (
          <i
            className={classes.fill}
            data-fill={key === 'failures' ? 'bad' : 'main'}
            style={{ width: `max(2px, ${(100 * row[key]) / most}%)` }}
          />
        )}
      </div>
    );
  }
  const columns: Column<Row>[] = [
    {
      title: 'Agent or workflow',
      cell: ({ name, title }) => (
        <RowLink to="/runs" search={{ of: name }}>
          {title ?? name}
        </RowLink>
      ),
    },
    { title: 'Runs', cell: meter('runs', ({ runs }) => formatCount(runs)) },
    {
      title: 'Failures',
      cell: meter('failures', ({ failures }) => formatCount(failures)),
    },
    { title: 'Spend', cell: meter('costUsd', formatSpend) },
  ];
  return (
    <Section
      title="By agent"
      description="Dearest first, up to 100. A run’s spend includes the runs that it started."
    >
      <DataTable
        label="By agent"
        columns={columns}
        rows={agents.map((agent) => ({ ...agent, id: `${agent.kind}/${agent.name}` }))}
      />
    </Section>
  );
}
