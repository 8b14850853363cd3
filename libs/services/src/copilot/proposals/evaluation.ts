import { formatUsd, nameOfScorer } from '@forge/domain';
import { z } from 'zod';
import { prepareEvaluation } from '../../evaluations/prepare';
import { startEvaluation } from '../../evaluations/start';
import { basisOf, defineProposal, draftBasisOf, factsOf, noteIf } from './proposal';

export const runEvaluation = defineProposal({
  description:
    'Proposes to run a saved evaluation, or to evaluate an agent or workflow on a golden set or on cases that you give. ' +
    'It waits for the verdict, up to five minutes.',
  args: z.strictObject({
    name: z.string().describe("An evaluation's, or with goldenSet or cases, an agent's or workflow's"),
    goldenSet: z.string().optional().describe('A collection, whose accepted items are the cases'),
    cases: z
      .array(
        z.strictObject({
          input: z.string(),
          expected: z.string().describe('Text that the answer must contain'),
        }),
      )
      .min(1)
      .max(100)
      .optional(),
    draft: z.boolean().optional().describe('Evaluates the drafts of the target and of what it uses'),
    spendUsd: z.number().positive().optional().describe('A cap, if the user gave one'),
  }),

  async propose(ctx, { cases: given, ...args }) {
    const caseFile = given && {
      path: 'cases.jsonl',
      text: given.map((each) => JSON.stringify(each)).join('\n'),
    };
    const request = { ...args, caseFile };
    const { saved, target, collection, settings, judge, cases } = await prepareEvaluation(ctx, request);
    return {
      review: {
        summary: `Evaluate the ${target.kind} ${target.name}`,
        facts: factsOf({
          'Runs against': `The ${target.kind} ${target.name}, ${args.draft ? 'as a draft' : `version ${target.latestVersion}`}`,
          Evaluation: saved?.name,
          'Golden set': collection?.name,
          Cases: String(cases.length),
          'Written by Forge': given?.map(({ input, expected }) => `${input} → ${expected}`).join('\n'),
          Scorers: settings.scorers.map(nameOfScorer).join(', '),
          Judge: judge?.id,
          'Spend cap': settings.spendUsd === undefined ? 'None' : formatUsd(settings.spendUsd),
        }),
        notes: [
          { tone: 'attention', text: 'It costs model spend: each case is a run.' },
          ...noteIf(
            settings.sideEffects,
            'bad',
            'This evaluation has side effects: its calls are really made.',
          ),
        ],
      },
      basis: [basisOf(saved), (args.draft ? draftBasisOf : basisOf)(target), cases.length].join('/'),
      carryOut: async (joined) => ({ type: 'evaluation', id: (await startEvaluation(joined, request)).id }),
    };
  },
});
