import { UnstyledButton } from '@mantine/core';
import { Link, useMatches, useNavigate, useSearch } from '@tanstack/react-router';
import { type ComponentProps, createContext, type ReactNode, use } from 'react';
import type { Run } from './live-run';

// A run shows on its own page and in its agent's view. Both keep the same things in their URL.

export const RUN_VIEWS = ['list', 'canvas', 'trace'] as const;
export type RunViewName = (typeof RUN_VIEWS)[number];

/** What is open within a run. */
export interface Place {
  view?: RunViewName | undefined;
  step?: string | undefined;
  /** The block, branch or clean-up that has the visit. A link takes it from its `runId`. */
  part?: string | undefined;
  visit?: number | undefined;
  item?: number | undefined;
}

/** The run that the page shows. Any other run's visit that opens in it is of one of its parts. */
export const ShownRunContext = createContext<Run | undefined>(undefined);

/** Where a run is shown with no URL of its own, as in a dialog, this takes the place of following a link. */
export const OpenPlaceContext = createContext<((runId: string, place: Place) => void) | undefined>(undefined);

function wholeNumber(text: string | undefined): number | undefined {
  return text && /^\d{1,9}$/.test(text) ? Number(text) : undefined;
}

export function usePlace(): Place {
  const { view, step, part, visit, item } = useSearch({ strict: false });
  return {
    view: RUN_VIEWS.find((known) => known === view),
    step,
    part,
    visit: wholeNumber(visit),
    item: wholeNumber(item),
  };
}

function useInAgentView(): boolean {
  return useMatches({
    select: (matches) =>
      matches.some(({ routeId }) => routeId === '/app/agents/$name' || routeId === '/app/workflows/$name'),
  });
}

/** The view and the step stay unless they are given. The agent view also pins the run, which a newer one would replace. */
function useSearchFor(runId: string): (place: Place) => Record<string, string | undefined> {
  const search = useSearch({ strict: false });
  const shownId = use(ShownRunContext)?.id ?? runId;
  const run = useInAgentView() ? shownId : undefined;
  return ({ visit, item, ...rest }) => ({
    ...search,
    part: runId === shownId ? undefined : runId,
    ...rest,
    run,
    visit: visit?.toString(),
    item: item?.toString(),
  });
}

export function useGoTo(runId: string): (place: Place) => void {
  const navigate = useNavigate();
  const searchFor = useSearchFor(runId);
  return (place) => void navigate({ to: '.', search: searchFor(place), resetScroll: false });
}

type LinkProps = { runId: string; place: Place } & Pick<ComponentProps<'a'>, 'className' | 'children'>;

export function PlaceLink({ runId, place, ...props }: LinkProps): ReactNode {
  const search = useSearchFor(runId)(place);
  const open = use(OpenPlaceContext);
  if (open) return <UnstyledButton fz="inherit" onClick={() => open(runId, place)} {...props} />;
  return (
    <Link
      to="."
      search={search}
      activeOptions={{ exact: true }}
      resetScroll={false}
      preload={false}
      {...props}
    />
  );
}

/** Shows a run that has just started, without leaving the agent view. */
export function useOpenRun(view?: RunViewName): (id: string) => Promise<void> {
  const navigate = useNavigate();
  const stays = useInAgentView();
  return (id) =>
    stays
      ? navigate({ to: '.', search: { run: id } })
      : navigate({ to: '/runs/$id', params: { id }, search: { view } });
}
