import { hasEnded, type JsonObject } from '@forge/domain';
import type { PageRequest } from '../platform/paging';
import type { Context } from '../platform/platform';
import { readContent } from '../runs/columns';
import { getRun, type RunHead } from '../runs/find';
import { findCurrentSteps } from '../runs/live';
import { describeRuns, listCalls, listVisits } from '../runs/trace';
import { findWaits } from '../runs/waits';
import { compact, nextOf } from './tool';

const CALLS_A_STEP = 20;

/** Runs as a model reads them in a list. */
export async function runRows(ctx: Context, runs: RunHead[]): Promise<JsonObject[]> {
  const places = runs.map(({ id }) => ({ runId: id }));
  const [descriptions, steps, waits] = await Promise.all([
    describeRuns(ctx, places),
    findCurrentSteps(ctx, places),
    findWaits(ctx, places),
  ]);
  return runs.map((run, index) => ({
    id: run.id,
    of: descriptions[index]?.name ?? null,
    status: run.status,
    ...(!hasEnded(run.status) && {
      currentStep: steps[index] ?? null,
      waitingFor: (waits[index] ?? []).map(({ message }) => message),
    }),
    ...(run.error && { error: run.error.message }),
    tokens: { input: run.inputTokens, output: run.outputTokens },
    costUsd: run.costUnknown ? null : run.costUsd,
    createdAt: run.createdAt.toISOString(),
    url: `${ctx.settings.publicUrl}/runs/${run.id}`,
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
    readContent(ctx, 'run.input', place),
    readContent(ctx, 'run.output', place),
    readContent(ctx, 'visit.output', places),
    listCalls(ctx, places, { first: CALLS_A_STEP }),
  ]);
  const steps = visits.map(({ stepId, status, error }, index) => ({
    id: stepId,
    status,
    ...(error && { error: error.message }),
    calls: (calls[index]?.nodes ?? []).map(({ name, status }) => `${name}: ${status}`),
    output: compact(outputs[index] ?? null),
  }));
  const content = { input: compact(input), output: compact(output) };
  return { ...(await runRow(ctx, run)), ...content, steps, next: page ? nextOf(page) : null };
}
