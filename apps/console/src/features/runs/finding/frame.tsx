import { filterOfParams, type FilterParams, type RunFilter } from '@forge/domain';
import { SegmentedControl } from '@mantine/core';
import { useLocation, useNavigate } from '@tanstack/react-router';
import { Hourglass } from 'lucide-react';
import type { ReactNode } from 'react';
import { Page } from '../../../ui/page';
import { ErrorNote, Note } from '../../../ui/states';
import { FilterBar } from './filter-bar';
import { filtersIn } from './params';

const VIEWS = [
  { value: 'list', label: 'List' },
  { value: 'failures', label: 'Failures' },
];

interface Props {
  view: 'list' | 'failures';
  description: string;
  actions?: (filter: RunFilter) => ReactNode;
  children: (filter: RunFilter) => ReactNode;
}

function read(params: FilterParams): { filter?: RunFilter; error?: unknown } {
  try {
    return { filter: filterOfParams(params) };
  } catch (error) {
    return { error };
  }
}

/** What the list of runs and the groups of failures share: the filter in the address, and its controls. */
export function RunsFrame({ view, description, actions, children }: Props): ReactNode {
  const params = filtersIn(useLocation().search);
  const navigate = useNavigate();
  const { filter, error } = read(params);
  const lately = params.until ? undefined : '7d';
  const show = (chosen: string): Promise<void> =>
    chosen === 'list'
      ? navigate({ to: '/runs', search: params })
      : navigate({
          to: '/runs/failures',
          search: { ...params, status: undefined, since: params.since ?? lately },
        });
  return (
    <Page
      title="Runs"
      description={description}
      actions={
        <>
          {filter && actions?.(filter)}
          <SegmentedControl
            aria-label="Show"
            data={VIEWS}
            value={view}
            onChange={(chosen) => void show(chosen)}
          />
        </>
      }
    >
      <FilterBar params={params} ofFailures={view === 'failures'} />
      {filter ? children(filter) : <ErrorNote error={error} />}
    </Page>
  );
}

export function IndexingNote(): ReactNode {
  return (
    <Note tone="attention" role="status" icon={Hourglass}>
      Runs from before the upgrade are still being indexed, so some may be missing here.
    </Note>
  );
}
