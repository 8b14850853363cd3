import { type JsonObject, RUN_STATUSES } from '@forge/domain';
import { z } from 'zod';
import { cancelRun } from '../runs/cancel';
import { listRuns } from '../runs/find';
import { startRun } from '../runs/start';
import { runRow, runRows, runView, traceView } from './run-views';
import { defineForgeTool, EVERYONE, nextOf, paging, PEOPLES_TOOLS } from './tool';

const id = z.string().describe("The run's id");

export const runTools = {
  list_runs: defineForgeTool({
    description: 'Lists runs, newest first, with what each open one is doing or waits for.',
    audiences: EVERYONE,
    readOnly: true,
    args: z.strictObject({
      of: z.string().optional().describe("An agent's or workflow's name"),
      status: z.array(z.enum(RUN_STATUSES)).max(RUN_STATUSES.length).optional(),
      ...paging,
    }),
    async run(ctx, filter) {
      const page = await listRuns(ctx, filter);
      return { runs: await runRows(ctx, page.nodes), next: nextOf(page) };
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
