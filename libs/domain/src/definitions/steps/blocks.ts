import { z } from 'zod';
import { LIMITS } from '../../limits';
import { objectOf } from '../../values/json';
import { identifier } from '../fields';
import { errorIf } from '../parts';
import { common, heading } from './common';
import { defineStep, type StepRules } from './kind';

// The two kinds of step that hold steps. Each is given the schema of a list of them, which includes itself.

type Shared = typeof heading & typeof common;
type BlockSchema<List extends z.ZodType> = z.ZodObject<Shared & { steps: List }, z.core.$strict>;
type ParallelSchema<List extends z.ZodType> = z.ZodObject<
  Shared & { parallel: z.ZodRecord<typeof identifier, List>; first: z.ZodOptional<z.ZodBoolean> },
  z.core.$strict
>;

export function blockOf<List extends z.ZodType>(steps: List): StepRules<BlockSchema<List>> {
  return defineStep({
    schema: z.strictObject({
      ...heading,
      steps: steps.describe('[A block](blocks.md#blocks) of steps. The output is that of its last step'),
      ...common,
    }),
    parts: () => [],
    summary: (step) => {
      const count = Array.isArray(step.steps) ? step.steps.length : 0;
      return count === 1 ? '1 step' : `${count} steps`;
    },
    guide:
      '`steps`: a block of steps, to put under one `if` or `each`. Its output is that of its last step. Steps outside it ' +
      'read only that, and a `goto` or `stop` in it stays within it.',
  });
}

export function parallelOf<List extends z.ZodType>(steps: List): StepRules<ParallelSchema<List>> {
  const branchesOf = (step: object): string[] => Object.keys(objectOf(objectOf(step).parallel));
  return defineStep({
    schema: z.strictObject({
      ...heading,
      parallel: z
        .record(identifier, steps)
        .describe(
          '[Branches](blocks.md#branches): lists of steps that run at once, by name. The output is `{NAME: output, …}`',
        ),
      first: z
        .boolean()
        .optional()
        .describe('With `parallel`: the first branch to succeed wins, and the rest are cancelled'),
      ...common,
    }),
    parts: (step) => {
      const { length } = branchesOf(step);
      const isRead = objectOf(step).parallel !== undefined;
      return [
        ...errorIf(isRead && length === 0, ['parallel'], 'name at least one branch'),
        ...errorIf(
          length > LIMITS.branches,
          ['parallel'],
          `is over the limit of ${LIMITS.branches} branches`,
        ),
      ];
    },
    summary: (step) => branchesOf(step).join(step.first === true ? ' or ' : ', '),
    guide:
      '`parallel`: `{NAME: [steps], …}`, branches that run at once and cannot read each other. Its output is ' +
      '`{NAME: output, …}`. With `first: true` beside it, the first to succeed wins and the rest are cancelled.',
    outputFields: branchesOf,
  });
}
