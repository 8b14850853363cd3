import { type Send, send } from '../api/client';
import { collect, type PageArgs } from '../api/paging';
import {
  type PartFragment,
  PartsDocument,
  RunDocument,
  type RunFragment,
  VisitsDocument,
  type VisitsFragment,
} from './runs.generated';

interface Errors {
  error: string | null;
  errorCode: string | null;
}

export type Step = { id: string; parts?: Part[] } & Omit<
  VisitsFragment['nodes'][number],
  'stepId' | 'error'
> &
  Errors;

/** A step's block, or one of its branches, for the step or for one of its items. */
export interface Part {
  id: string;
  status: PartFragment['status'];
  branch: string | null;
  item: number | null;
  steps: Step[];
}

/** A run as `--json` prints it. Scripts rely on this shape: add to it and to its fragments, and change nothing. */
export type Run = Omit<RunFragment, 'error'> & Errors & { steps: Step[]; moreParts?: true; cleanups?: Run[] };

const NO_VISITS_YET: VisitsFragment = { nodes: [], pageInfo: { endCursor: null, hasNextPage: true } };
/** A block can run for thousands of items. */
export const PARTS_READ = 200;
const PARTS_PER_PAGE = 25;

function errorOf(failure: RunFragment['error']): Errors {
  return { error: failure?.message ?? null, errorCode: failure?.code ?? null };
}

/** Reads whatever visits the page lacks. */
async function stepsOf(id: string, visits: VisitsFragment, ask: Send): Promise<Step[]> {
  const { hasNextPage, endCursor: after } = visits.pageInfo;
  const fetchPage = async (page: PageArgs): Promise<VisitsFragment> =>
    (await ask(VisitsDocument, { id, ...page })).run.visits;
  const rest = hasNextPage ? (await collect(fetchPage, { after })).items : [];
  return [...visits.nodes, ...rest].map(({ stepId, ...visit }) => ({
    id: stepId,
    ...visit,
    ...errorOf(visit.error),
  }));
}

export async function completeRun(
  { visits, ...run }: RunFragment & { visits: VisitsFragment },
  ask: Send = send,
): Promise<Run> {
  return { ...run, ...errorOf(run.error), steps: await stepsOf(run.id, visits, ask) };
}

/** Puts each block and branch under its step. */
async function addParts(run: Run, ask: Send): Promise<void> {
  const { items } = await collect(
    async (page) => (await ask(PartsDocument, { id: run.id, ...page })).run.parts,
    {
      limit: PARTS_READ + 1,
      pageSize: PARTS_PER_PAGE,
    },
  );
  if (items.length > PARTS_READ) run.moreParts = true;
  const stepsByRun = new Map([[run.id, run.steps]]);
  for (const { id, status, place, visits } of items.slice(0, PARTS_READ)) {
    const steps = await stepsOf(id, visits, ask);
    stepsByRun.set(id, steps);
    const holder = place && stepsByRun.get(place.runId)?.[place.visit - 1];
    if (holder) (holder.parts ??= []).push({ id, status, branch: place.branch, item: place.item, steps });
  }
}

export async function readRun(id: string, ask: Send = send): Promise<Run> {
  const { parts, cleanups, ...head } = (await ask(RunDocument, { id })).run;
  const run = await completeRun({ ...head, visits: NO_VISITS_YET }, ask);
  if (parts.nodes.length > 0) await addParts(run, ask);
  for (const cleanup of cleanups) (run.cleanups ??= []).push(await readRun(cleanup.id, ask));
  return run;
}
