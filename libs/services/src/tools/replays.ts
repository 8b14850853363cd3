import { ForgeError, type Json, REPLAY_OUTCOMES } from '@forge/domain';
import { z } from 'zod';
import { describeReplay, listReplayedRuns, listReplays } from '../replays/find';
import { withoutEventTokens } from '../signals/address';
import { defineForgeTool, nextOf, paging, PEOPLES_TOOLS, urlOf } from './tool';

const RUNS_TOLD = 10;

export const replayTools = {
  get_replay: defineForgeTool({
    description:
      "Reads a replay's report: what would differ, run by run. Give its id, or a target for its newest.",
    audiences: PEOPLES_TOOLS,
    readOnly: true,
    args: z.strictObject({
      id: z.string().optional(),
      target: z.string().optional().describe("An agent's or workflow's name"),
      outcome: z.enum(REPLAY_OUTCOMES).optional().describe('Default: changed'),
      after: paging.after,
    }),
    async run(ctx, { id: given, target, outcome = 'changed', after }) {
      const id = given ?? (await listReplays(ctx, { target, first: 1 })).nodes[0]?.id;
      if (id === undefined) throw new ForgeError('NOT_FOUND', 'There has been no replay yet.');
      const page = await listReplayedRuns(ctx, { id, outcome, after, first: RUNS_TOLD });
      const runs = page.nodes.map((run) => ({
        id: run.id,
        version: run.version,
        differences: run.differences,
      }));
      return {
        id,
        ...(await describeReplay(ctx, id)),
        url: urlOf(ctx, `/replays/${id}`),
        runs: withoutEventTokens(runs as unknown as Json),
        next: nextOf(page),
      };
    },
  }),
};
