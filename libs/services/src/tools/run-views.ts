import {
  type CallRequest,
  type CallResult,
  cutText,
  hasEnded,
  type Json,
  type JsonObject,
  toText,
  viewOfRequest,
  WHOLE_STEP,
} from '@forge/domain';
import { notFound } from '../platform/input';
import type { PageRequest } from '../platform/paging';
import type { Context } from '../platform/platform';
import { readContent } from '../runs/columns';
import { findRuns, getRun, type RunHead } from '../runs/find';
import { findCurrentSteps } from '../runs/live';
import { findCleanupIds } from '../runs/parts';
import { findRecoveries } from '../runs/recovery';
import { describeRuns, findVisits, listCalls, listVisits } from '../runs/trace';
import { findWaits } from '../runs/waits';
import { withoutEventTokens } from '../signals/address';
import { compact, nextOf, urlOf } from './tool';

const CALLS_A_STEP = 20;
const CALL_CHARS = 8000;

async function readMasked(...request: Parameters<typeof readContent>): Promise<Json[]> {
  return (await readContent(...request)).map(withoutEventTokens);
}

/** Runs as a model reads them in a list. */
export async function runRows(ctx: Context, runs: RunHead[]): Promise<JsonObject[]> {
  const places = runs.map(({ id }) => ({ runId: id }));
  const [descriptions, steps, waits, recoveries] = await Promise.all([
    describeRuns(ctx, places),
    findCurrentSteps(ctx, places),
    findWaits(ctx, places),
    findRecoveries(ctx, places),
  ]);
  return runs.map((run, index) => ({
    id: run.id,
    of: descriptions[index]?.name ?? null,
    status: run.status,
    ...(run.ofDraft && { ofDraft: true }),
    ...(!hasEnded(run.status) && {
      currentStep: steps[index] ?? null,
      waitingFor: (waits[index] ?? []).map(({ message }) => message),
    }),
    ...(run.labels && { labels: run.labels }),
    ...(run.error && { error: run.error.message, errorCode: run.error.code }),
    ...(recoveries[index]?.failureState && { failure: recoveries[index].failureState }),
    ...(recoveries[index]?.retriedBy && { retriedBy: recoveries[index].retriedBy }),
    tokens: { input: run.inputTokens, output: run.outputTokens },
    costUsd: run.costUnknown ? null : run.costUsd,
    createdAt: run.createdAt.toISOString(),
    url: urlOf(ctx, `/runs/${run.id}`),
  }));
}

export async function runRow(ctx: Context, run: RunHead): Promise<JsonObject> {
  const [row = {}] = await runRows(ctx, [run]);
  return row;
}

/** With its input and output, and a page of its steps. */
export async function runView(ctx: Context, request: PageRequest & { id: string }): Promise<JsonObject> {
  const run = await getRun(ctx, request.id);
  const place = [{ runId: run.id }];
  const [page] = await listVisits(ctx, place, request);
  const visits = page?.nodes ?? [];
  const places = visits.map(({ runId, number, item }) => ({ runId, visit: number, item }));
  const [[input = null], [output = null], outputs, calls] = await Promise.all([
    readMasked(ctx, 'run.input', place),
    readMasked(ctx, 'run.output', place),
    readMasked(ctx, 'visit.output', places),
    listCalls(ctx, places, { first: CALLS_A_STEP }),
  ]);
  const steps = visits.map(({ number, stepId, status, error }, index) => ({
    number,
    id: stepId,
    status,
    ...(error && { error: error.message }),
    calls: (calls[index]?.nodes ?? []).map(({ kind, name, status, childRunId }) =>
      kind === 'part'
        ? `${name}: ${status}. Its steps are those of the run ${childRunId}`
        : `${name}: ${status}`,
    ),
    output: compact(outputs[index] ?? null),
  }));
  const content = { input: compact(input), output: compact(output) };
  const [cleanupIds = []] = await findCleanupIds(ctx, place);
  const cleanups = cleanupIds.length > 0 && {
    undoAndFinally: await runRows(ctx, await findRuns(ctx, cleanupIds)),
  };
  const view = {
    ...(await runRow(ctx, run)),
    ...content,
    ...cleanups,
    steps,
    next: page ? nextOf(page) : null,
  };
  // Errors and the names of calls can quote an address too.
  return withoutEventTokens(view) as JsonObject;
}

/** One visit, with a page of its calls. */
export async function traceView(
  ctx: Context,
  request: PageRequest & { id: string; step: number; item?: number },
): Promise<JsonObject> {
  const { id: runId } = await getRun(ctx, request.id);
  const place = { runId, visit: request.step, item: request.item ?? WHOLE_STEP };
  const [visit] = await findVisits(ctx, [place]);
  if (!visit) throw notFound('step in that run');
  const [page] = await listCalls(ctx, [place], request);
  const nodes = page?.nodes ?? [];
  const places = nodes.map(({ number }) => ({ ...place, call: number }));
  const [[input = null], [log], requests, results] = await Promise.all([
    readMasked(ctx, 'visit.input', [place]),
    readMasked(ctx, 'visit.log', [place]),
    readMasked(ctx, 'call.request', places) as Promise<CallRequest[]>,
    readMasked(ctx, 'call.result', places) as Promise<(CallResult | null)[]>,
  ]);
  const short = (value: Json): string => cutText(toText(value), CALL_CHARS);
  const calls = nodes.map(({ kind, name, status, error, childRunId }, index) => {
    const [stored, result] = [requests[index], results[index]];
    const { system, cuts, sent } = stored ? viewOfRequest(stored) : {};
    return {
      kind,
      name,
      status,
      ...(system && { system: short(system) }),
      ...(cuts?.length && { cuts }),
      ...(sent && { sent: short(sent) }),
      ...(result && { result: short(result.text || (result.structured ?? '')) }),
      ...(error && { error: error.message }),
      ...(childRunId && { childRunId }),
    };
  });
  return {
    id: visit.stepId,
    status: visit.status,
    input: compact(input),
    ...(log && { log: short(log) }),
    calls: withoutEventTokens(calls),
    next: page ? nextOf(page) : null,
    conditions: visit.conditions?.map((condition) => ({ ...condition })) ?? [],
    url: urlOf(ctx, `/runs/${runId}?visit=${visit.number}`),
  };
}
