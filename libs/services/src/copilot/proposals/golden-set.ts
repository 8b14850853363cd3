import { formatUsd } from '@forge/domain';
import { z } from 'zod';
import { estimateGoldenSet, generateGoldenSet } from '../../golden/generate';
import { getCollection } from '../../knowledge/collections';
import { defineProposal, factsOf } from './proposal';

/** It has no default, and the model has no say in it. */
const CAP = {
  type: 'object',
  required: ['capUsd'],
  properties: { capUsd: { type: 'number', title: 'Spend cap in USD', exclusiveMinimum: 0, maximum: 1e6 } },
};

export const generateGoldenSetTool = defineProposal({
  description:
    'Proposes to generate questions and answers from a collection, for the user to review. The user sets its spend cap. ' +
    'It waits for the end, up to five minutes.',
  args: z.strictObject({
    collection: z.string(),
    items: z.int().default(20),
    writer: z.string().optional().describe('A model, if not the default one'),
    checker: z.string().optional().describe('A model. Default: the writer'),
  }),

  async propose(ctx, request) {
    const { writer, checker, items, estimateUsd, leastCapUsd } = await estimateGoldenSet(ctx, request);
    return {
      review: {
        summary: `Generate a golden set for ${request.collection}`,
        facts: factsOf({
          Items:
            items < request.items
              ? `${items} now, and at most ${request.items} if documents are added first`
              : String(items),
          Writer: writer.name,
          Checker: checker.name,
          Estimate: `About ${formatUsd(estimateUsd)}`,
          'Smallest cap that works': formatUsd(leastCapUsd),
        }),
        notes: [],
        estimateUsd,
        leastCapUsd,
      },
      // Not the number of items: the review follows that, and the cap bounds it.
      basis: [(await getCollection(ctx, request.collection)).id, writer.id, checker.id].join('/'),
      form: { schema: CAP, sample: { capUsd: Math.max(leastCapUsd, 1) } },
      async carryOut(joined, { capUsd }) {
        const { id } = await generateGoldenSet(joined, {
          ...request,
          items: Math.max(items, 1),
          capUsd: Number(capUsd),
        });
        return { type: 'goldenSet', id };
      },
    };
  },
});
