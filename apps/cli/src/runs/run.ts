import type { DefinitionKind, Json, RunStatus } from '@forge/domain';
import { type Send, send } from '../api/client';
import { operation } from '../api/operation';
import { collect, type Page, PAGE_INFO, type PageArgs } from '../api/paging';

export interface Wait {
  kind: string;
  message: string;
  stepId: string | null;
  until: string | null;
  approvalId: string | null;
  runId: string | null;
  event: string | null;
}

interface Failure {
  code: string;
  message: string;
}

/** What a run and a visit of a step have in common. */
interface Work {
  status: RunStatus;
  costUsd: number | null;
  startedAt: string | null;
  endedAt: string | null;
}

export interface RunHead extends Work {
  id: string;
  kind: DefinitionKind;
  name: string;
  version: number;
  trigger: string;
  recovered: boolean;
  conversationId: string | null;
  parentId: string | null;
  retryOf: string | null;
  url: string;
  createdAt: string;
  waitingFor: Wait[];
}

interface Visit extends Work {
  stepId: string;
  output: Json;
  error: Failure | null;
  reused: boolean;
}

/** A run as the API returns it, with its first visits. */
export interface RunNode extends RunHead {
  output: Json;
  error: Failure | null;
  visits: Page<Visit>;
}

interface Outcome {
  output: Json;
  error: string | null;
  errorCode: string | null;
}

export interface Step extends Work, Outcome {
  id: string;
  reused: boolean;
}

/** A run as `--json` prints it. Scripts rely on this shape: add to it, and change nothing. */
export interface Run extends RunHead, Outcome {
  steps: Step[];
}

export const WAIT_FIELDS = 'waitingFor { kind message stepId until approvalId runId event }';
export const HEAD_FIELDS = `id status kind name version trigger recovered costUsd conversationId parentId retryOf
  url createdAt startedAt endedAt ${WAIT_FIELDS}`;

const VISITS = `{ nodes { stepId status output error { code message } costUsd reused startedAt endedAt } ${PAGE_INFO} }`;

/** Its visits are paged by `$first`, so that halving a page of runs also halves what each one holds. */
export const RUN_FIELDS = `${HEAD_FIELDS} output error { code message } visits(first: $first) ${VISITS}`;

const GET_RUN = operation<{ run: Omit<RunNode, 'visits'> }, { id: string }>(`
  query ($id: ID!) { run(id: $id) { ${HEAD_FIELDS} output error { code message } } }`);

const GET_VISITS = operation<{ run: { visits: Page<Visit> } }, PageArgs & { id: string }>(`
  query ($id: ID!, $first: Int, $after: String) { run(id: $id) { visits(first: $first, after: $after) ${VISITS} } }`);

const NO_VISITS_YET: Page<Visit> = { nodes: [], pageInfo: { endCursor: null, hasNextPage: true } };

function errorOf(failure: Failure | null): Pick<Outcome, 'error' | 'errorCode'> {
  return { error: failure?.message ?? null, errorCode: failure?.code ?? null };
}

/** Reads whatever visits the node lacks. */
export async function completeRun({ visits, ...run }: RunNode, ask: Send = send): Promise<Run> {
  const { hasNextPage, endCursor: after } = visits.pageInfo;
  const fetchPage = async (page: PageArgs): Promise<Page<Visit>> =>
    (await ask(GET_VISITS, { id: run.id, ...page })).run.visits;
  const rest = hasNextPage ? (await collect(fetchPage, { after })).items : [];
  const steps = [...visits.nodes, ...rest].map(({ stepId, ...visit }) => ({
    id: stepId,
    ...visit,
    ...errorOf(visit.error),
  }));
  return { ...run, ...errorOf(run.error), steps };
}

export async function readRun(id: string, ask: Send = send): Promise<Run> {
  const { run } = await ask(GET_RUN, { id });
  return completeRun({ ...run, visits: NO_VISITS_YET }, ask);
}
