import { setTimeout as sleep } from 'node:timers/promises';
import { BULK_ACTIONS, BULK_STATES, type BulkState, type JsonObject, pathOfBulk } from '@forge/domain';
import { z } from 'zod';
import { groupUnknownOutcomes } from '../approvals/unknown-outcomes';
import { startBulk, stopBulk } from '../bulk/control';
import type { BulkOperation } from '../bulk/entities';
import { countBulkRuns, getBulkOperation, listBulkRuns } from '../bulk/find';
import { previewBulk } from '../bulk/preview';
import type { PageRequest } from '../platform/paging';
import type { Context } from '../platform/platform';
import { retryRun } from '../retries/retry';
import { runFilterArgs } from './run-filter';
import { runRow } from './run-views';
import { compact, defineForgeTool, nextOf, paging, PEOPLES_TOOLS, urlOf } from './tool';

const PREVIEW_WAIT_MS = 20_000;
const LOOK_AGAIN_MS = 500;
export const QUESTIONS_AT_ONCE = 50;
const LEFT_OUT: BulkState[] = ['risky', 'heldBack', 'skipped'];

const id = z.string().describe("The bulk operation's id");

const askFirst = z
  .boolean()
  .optional()
  .describe(
    'Retry even where that could repeat a call. The retry then asks a person first, who can take the call as done',
  );

export const retryArgs = {
  id: z.string().describe("The run's id"),
  from: z.string().optional().describe('The first step to do again. Default: where the run ended'),
  currentVersion: z.boolean().optional().describe("Use today's versions, not those that the run had"),
  vars: z.record(z.string(), z.json()).optional().describe('Only the variables to correct'),
  input: z.string().optional().describe('A corrected input: a message, or JSON as text'),
  askFirst,
};

export const startBulkArgs = z.strictObject({
  id,
  acceptSideEffects: z
    .boolean()
    .optional()
    .describe('Also retry the risky runs. Only if the user has said that their calls may be repeated'),
  askFirst,
  undo: z.boolean().optional().describe('Cancelled runs also undo their steps'),
  perMinute: z.int32().optional().describe('How many runs a minute'),
});

async function bulkView(
  ctx: Context,
  operation: BulkOperation,
  request: PageRequest & { state?: BulkState[] } = { first: 10 },
): Promise<JsonObject> {
  const { action, status, whyStopped } = operation;
  const [counts = {}] = await countBulkRuns(ctx, [operation.id]);
  const page = await listBulkRuns(ctx, operation.id, { ...request, state: request.state ?? LEFT_OUT });
  return {
    ...{ id: operation.id, action, status, whyStopped, counts, url: urlOf(ctx, pathOfBulk(operation.id)) },
    runs: page.nodes.map(({ runId, state, reason, retryId }) => ({ id: runId, state, reason, retryId })),
    next: nextOf(page),
  };
}

/** In Forge's chat, what retries or answers is a proposal instead. */
export const recoveryTools = {
  retry_run: defineForgeTool({
    description:
      'Starts a new run that reuses the steps which an ended run finished, perhaps with corrected values. ' +
      'It is refused if that could repeat a side effect, unless askFirst is set.',
    audiences: ['mcp'],
    readOnly: false,
    args: z.strictObject(retryArgs),
    run: async (ctx, input) => runRow(ctx, await retryRun(ctx, input)),
  }),

  preview_bulk_operation: defineForgeTool({
    description:
      'Finds what retrying or cancelling all the runs that match would do, and changes none. "ready" runs repeat no side ' +
      'effect, "risky" ones might, and "skipped" ones cannot be done. Then call start_bulk_operation.',
    audiences: PEOPLES_TOOLS,
    readOnly: true,
    prepares: true,
    args: z.strictObject({
      action: z.enum(BULK_ACTIONS),
      currentVersion: retryArgs.currentVersion,
      ...runFilterArgs,
    }),
    async run(ctx, { action, currentVersion, ...filter }) {
      let operation = await previewBulk(ctx, { action, currentVersion, filter });
      for (
        const until = Date.now() + PREVIEW_WAIT_MS;
        operation.status === 'checking' && Date.now() < until;
      ) {
        await sleep(LOOK_AGAIN_MS);
        operation = await getBulkOperation(ctx, operation.id);
      }
      return bulkView(ctx, operation);
    },
  }),

  get_bulk_operation: defineForgeTool({
    description: 'Reads how far a bulk operation or its preview has got, and the runs that it leaves out.',
    audiences: PEOPLES_TOOLS,
    readOnly: true,
    args: z.strictObject({ id, state: z.array(z.enum(BULK_STATES)).optional(), ...paging }),
    run: async (ctx, input) => bulkView(ctx, await getBulkOperation(ctx, input.id), input),
  }),

  start_bulk_operation: defineForgeTool({
    description: 'Does what a preview lists, and returns at once. Follow it with get_bulk_operation.',
    audiences: ['mcp'],
    readOnly: false,
    // Only a person accepts that a call may be repeated.
    args: startBulkArgs.omit({ acceptSideEffects: true }),
    run: async (ctx, input) => bulkView(ctx, await startBulk(ctx, input)),
  }),

  stop_bulk_operation: defineForgeTool({
    description: 'Stops a bulk operation. The retries that it has started go on.',
    audiences: PEOPLES_TOOLS,
    readOnly: false,
    args: z.strictObject({ id }),
    run: async (ctx, input) => bulkView(ctx, await stopBulk(ctx, input.id)),
  }),

  list_unknown_outcomes: defineForgeTool({
    description:
      'Lists, by cause, the calls that were sent and never answered, about which runs now ask the user.',
    audiences: PEOPLES_TOOLS,
    readOnly: true,
    args: z.strictObject({}),
    async run(ctx) {
      const groups = await groupUnknownOutcomes(ctx, QUESTIONS_AT_ONCE);
      return {
        causes: groups.map(({ nodes, total }) => ({
          of: nodes[0]?.source ?? '',
          step: nodes[0]?.stepId ?? '',
          cause: nodes[0]?.card.message ?? '',
          url: urlOf(ctx, `/inbox/${nodes[0]?.id}`),
          total,
          questions: nodes.map((each) => ({ id: each.id, call: each.summary, args: compact(each.args) })),
        })),
      };
    },
  }),
};
