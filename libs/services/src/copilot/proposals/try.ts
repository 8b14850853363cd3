import type { JsonObject } from '@forge/domain';
import { z } from 'zod';
import { acceptMessage, partnerNamed } from '../../chat/send';
import { wantedBy } from '../../definitions/versions';
import { basisOf, defineProposal, draftBasisOf, factsOf } from './proposal';

export const tryAgent = defineProposal({
  description:
    'Proposes to send one message to an agent or workflow, in a new conversation. It waits for the answer, up to five minutes.',
  args: z.strictObject({
    name: z.string(),
    message: z.string(),
    vars: z.record(z.string(), z.unknown()).optional().describe('Its variables'),
    draft: z.boolean().optional().describe('Tries its draft, with the drafts of what it uses'),
  }),

  async propose(ctx, { name, message, vars, draft }) {
    const { target } = await partnerNamed(ctx, name, wantedBy({ draft }));
    return {
      review: {
        summary: `Try the ${target.kind} ${name}`,
        facts: factsOf({
          Message: message,
          Variables: vars && JSON.stringify(vars, null, 2),
          Version: draft ? 'Its draft' : String(target.latestVersion),
        }),
        notes: [
          {
            tone: 'neutral',
            text: 'This is a real run, as in the Playground: it spends model calls and uses its tools.',
          },
        ],
      },
      basis: draft ? draftBasisOf(target) : basisOf(target),
      async carryOut(joined) {
        const input = { name, message, vars: vars as JsonObject | undefined };
        const run = await acceptMessage(
          joined,
          await partnerNamed(joined, name, draft ? 'draft' : target.latestVersion),
          input,
        );
        return { type: 'run', id: run.id };
      },
    };
  },
});
