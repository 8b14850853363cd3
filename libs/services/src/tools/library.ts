import { CASE_STATUSES, cutText, type JsonObject, toText } from '@forge/domain';
import { z } from 'zod';
import type { EvaluationRun } from '../evaluations/entities';
import { describeEvaluationRuns, getEvaluationRun, listEvaluationRuns } from '../evaluations/find';
import { listCases } from '../evaluations/results';
import { listDocuments } from '../knowledge/documents';
import type { Context } from '../platform/platform';
import { defineForgeTool, nextOf, paging, PEOPLES_TOOLS, urlOf } from './tool';

const CASE_CHARS = 600;

async function resultRows(ctx: Context, results: EvaluationRun[]): Promise<JsonObject[]> {
  const described = await describeEvaluationRuns(
    ctx,
    results.map(({ id }) => id),
  );
  return results.map(({ id, status, version, caseCount, scores, createdAt }) => ({
    ...described.find((each) => each.id === id),
    version,
    status,
    caseCount,
    createdAt: createdAt.toISOString(),
    url: urlOf(ctx, `/results/${id}`),
    scores: scores?.map((score) => ({ ...score })) ?? null,
  }));
}

export const libraryTools = {
  list_documents: defineForgeTool({
    description: "Lists a collection's documents, each with its state and why it failed, if it did.",
    audiences: PEOPLES_TOOLS,
    readOnly: true,
    args: z.strictObject({
      collection: z.string(),
      search: z.string().max(200).optional().describe('Part of the name'),
      ...paging,
    }),
    async run(ctx, filter) {
      const page = await listDocuments(ctx, filter);
      const documents = page.nodes.map(({ name, status, passages, error }) => ({
        name,
        status,
        passages,
        error,
      }));
      return { documents, next: nextOf(page) };
    },
  }),

  list_evaluation_runs: defineForgeTool({
    description: 'Lists the results of evaluations, newest first, with their verdicts and scores.',
    audiences: PEOPLES_TOOLS,
    readOnly: true,
    args: z.strictObject({
      target: z.string().optional().describe("An agent's or workflow's name"),
      evaluation: z.string().optional(),
      ...paging,
    }),
    async run(ctx, filter) {
      const page = await listEvaluationRuns(ctx, filter);
      return { results: await resultRows(ctx, page.nodes), next: nextOf(page) };
    },
  }),

  get_evaluation_run: defineForgeTool({
    description: "Reads an evaluation's result case by case, with why each failed and the id of its run.",
    audiences: PEOPLES_TOOLS,
    readOnly: true,
    args: z.strictObject({ id: z.string(), status: z.enum(CASE_STATUSES).optional(), ...paging }),
    async run(ctx, request) {
      const [result] = await resultRows(ctx, [await getEvaluationRun(ctx, request.id)]);
      const page = await listCases(ctx, request);
      const cases = page.nodes.map(({ number, status, given, output, error, scores, runId }) => ({
        number,
        status,
        runId,
        error,
        input: cutText(toText(given.input), CASE_CHARS),
        expected: cutText(toText(given.expected ?? ''), CASE_CHARS),
        output: cutText(output ?? '', CASE_CHARS),
        failed: scores.filter(({ passed }) => !passed).map(({ scorer, reason }) => `${scorer}: ${reason}`),
      }));
      return { ...result, cases, next: nextOf(page) };
    },
  }),
};
