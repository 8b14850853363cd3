import { ForgeError, formatUsd, hasDraft, LIMITS } from '@forge/domain';
import { z } from 'zod';
import { prepareReplay, startReplay } from '../../replays/start';
import { defineProposal, factsOf } from './proposal';

export const replayRuns = defineProposal({
  description:
    "Proposes to run an agent's or workflow's newest real runs again on a version or its draft, with nothing sent, to see what would " +
    'differ. It waits for the report, up to five minutes.',
  args: z.strictObject({
    name: z.string(),
    last: z.int().optional().describe(`How many runs. Default: ${LIMITS.defaultReplayRuns}`),
    version: z.int32().optional().describe('Default: the latest'),
    draft: z.boolean().optional().describe('In place of a version'),
    spendUsd: z.number().optional().describe('A cap, if the user gave one'),
  }),
  async propose(ctx, request) {
    const { target, pinned, sourceIds, capUsd } = await prepareReplay(ctx, request);
    if (sourceIds.length === 0)
      throw new ForgeError('BAD_INPUT', `${target.name} has no ended run to replay.`);
    const { version } = pinned.get('runnable', target.name);
    const versionIds = Object.values(pinned.pins.definitions).map(({ versionId }) => versionId);
    return {
      review: {
        summary: `Replay the runs of the ${target.kind} ${target.name}`,
        facts: factsOf({
          'Runs against': hasDraft(pinned.pins) ? 'Its draft' : `Version ${version}`,
          Runs: `The newest ${request.last ?? LIMITS.defaultReplayRuns} at most`,
          'Spend cap': capUsd === null ? `${LIMITS.replayModelCalls} model calls` : formatUsd(capUsd),
        }),
        notes: [
          {
            tone: 'attention',
            text: 'Nothing is sent. It costs model spend only where a request has changed.',
          },
        ],
      },
      basis: versionIds.sort().join(),
      carryOut: async (joined) => ({ type: 'replay', id: (await startReplay(joined, request)).id }),
    };
  },
});
