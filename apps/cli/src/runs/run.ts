import { type Send, send } from '../api/client';
import { collect, type PageArgs } from '../api/paging';
import { RunDocument, type RunFragment, VisitsDocument, type VisitsFragment } from './runs.generated';

interface Errors {
  error: string | null;
  errorCode: string | null;
}

export type Step = { id: string } & Omit<VisitsFragment['nodes'][number], 'stepId' | 'error'> & Errors;

/** A run as `--json` prints it. Scripts rely on this shape: add to it and to its fragments, and change nothing. */
export type Run = Omit<RunFragment, 'error'> & Errors & { steps: Step[] };

const NO_VISITS_YET: VisitsFragment = { nodes: [], pageInfo: { endCursor: null, hasNextPage: true } };

function errorOf(failure: RunFragment['error']): Errors {
  return { error: failure?.message ?? null, errorCode: failure?.code ?? null };
}

/** Reads whatever visits the node lacks. */
export async function completeRun(
  { visits, ...run }: RunFragment & { visits: VisitsFragment },
  ask: Send = send,
): Promise<Run> {
  const { hasNextPage, endCursor: after } = visits.pageInfo;
  const fetchPage = async (page: PageArgs): Promise<VisitsFragment> =>
    (await ask(VisitsDocument, { id: run.id, ...page })).run.visits;
  const rest = hasNextPage ? (await collect(fetchPage, { after })).items : [];
  const steps = [...visits.nodes, ...rest].map(({ stepId, ...visit }) => ({
    id: stepId,
    ...visit,
    ...errorOf(visit.error),
  }));
  return { ...run, ...errorOf(run.error), steps };
}

export async function readRun(id: string, ask: Send = send): Promise<Run> {
  const { run } = await ask(RunDocument, { id });
  return completeRun({ ...run, visits: NO_VISITS_YET }, ask);
}
