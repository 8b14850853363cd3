import { type JsonObject, pathOfRuns, usesIndex } from '@forge/domain';
import { z } from 'zod';
import { groupFailures } from '../finding/failures';
import { cancelRun } from '../runs/cancel';
import { isIndexingOldRuns } from '../runs/indexing';
import { listRuns } from '../runs/list';
import { startRun } from '../runs/start';
import { withoutEventTokens } from '../signals/address';
import { runFilterArgs } from './run-filter';
import { runRow, runRows, runView, traceView } from './run-views';
import { defineForgeTool, EVERYONE, nextOf, paging, PEOPLES_TOOLS, urlOf } from './tool';

const FAILURE_GROUPS = 20;
const id = z.string().describe("The run's id");

export const runTools = {
  list_runs: defineForgeTool({
    description: 'Finds runs, newest first, with what each open one is doing or waits for.',
    audiences: EVERYONE,
    readOnly: true,
    args: z.strictObject({ ...runFilterArgs, ...paging }),
    async run(ctx, filter) {
      const page = await listRuns(ctx, filter);
      const incomplete = usesIndex(filter) && (await isIndexingOldRuns(ctx));
      return {
        runs: await runRows(ctx, page.nodes),
        next: nextOf(page),
        url: urlOf(ctx, pathOfRuns(filter)),
        ...(incomplete && { note: 'Older runs are still being indexed, so some may be missing.' }),
      };
    },
  }),

  list_failures: defineForgeTool({
    description:
      'Groups failed runs by workflow, step and cause, the most open first. Give a "filter" to list_runs for its runs.',
    audiences: PEOPLES_TOOLS,
    readOnly: true,
    args: z
      .strictObject(runFilterArgs)
      .pick({ of: true, labels: true, since: true, until: true, failure: true }),
    async run(ctx, given) {
      const { groups, groupCount } = await groupFailures(ctx, given);
      const rows = groups
        .slice(0, FAILURE_GROUPS)
        .map(({ name, stepId, code, message, count, openCount, firstAt, lastAt, filter, url }) => ({
          ...{ of: name, step: stepId, code, latestMessage: message, count, openCount, url },
          firstAt: firstAt.toISOString(),
          lastAt: lastAt.toISOString(),
          filter: { ...filter, step: stepId ?? undefined } as JsonObject,
        }));
      return { groups: withoutEventTokens(rows), groupCount };
    },
  }),

  get_run: defineForgeTool({
    description:
      'Reads a run: its input, its output, and its steps with their calls. "next" leads to later steps.',
    audiences: EVERYONE,
    readOnly: true,
    args: z.strictObject({ id, ...paging }),
    run: runView,
  }),

  get_trace: defineForgeTool({
    description:
      'Reads one step of a run in full: its filled prompt, its system prompt, and each model and tool call with its arguments and result.',
    audiences: PEOPLES_TOOLS,
    readOnly: true,
    args: z.strictObject({
      id,
      step: z.int32().min(1).default(1).describe('Its "number" in get_run'),
      item: z.int32().min(0).optional().describe('Of a step with "each", from 0'),
      ...paging,
    }),
    run: traceView,
  }),

  start_run: defineForgeTool({
    description: 'Starts an agent or workflow, and returns at once. Follow it with get_run.',
    // Forge has try_agent.
    audiences: ['mcp', 'agent'],
    readOnly: false,
    args: z.strictObject({
      name: z.string(),
      input: z.string().optional().describe('A message, or JSON as text'),
      vars: z.record(z.string(), z.unknown()).optional().describe('Its variables'),
      labels: z.record(z.string(), z.string()).optional().describe('To find it by'),
      draft: z.boolean().optional().describe('Runs its draft, with the drafts of what it uses. For builders'),
      idempotencyKey: z.string().optional().describe('A repeat with the same key returns the first run'),
    }),
    run: async (ctx, { vars, ...input }) =>
      runRow(ctx, await startRun(ctx, { ...input, vars: vars as JsonObject | undefined })),
  }),

  cancel_run: defineForgeTool({
    description: 'Stops a run, with the runs under it. What it has done is not undone, unless asked.',
    audiences: EVERYONE,
    readOnly: false,
    args: z.strictObject({
      id,
      undo: z.boolean().optional().describe('Also do the "undo" of each step that succeeded'),
    }),
    run: async (ctx, input) => runRow(ctx, await cancelRun(ctx, input.id, input)),
  }),
};
