import { type BudgetDefinition, diffDefinitions, formatUsd } from '@forge/domain';
import { listBudgets } from '../../budgets/list';
import { factsOf, type Reviewer } from './proposal';

export const reviewBudget: Reviewer<BudgetDefinition> = async (ctx, { before, after, row }) => {
  const saved = (await listBudgets(ctx)).find(({ id }) => id === row?.id);
  return {
    diff: diffDefinitions(before, after),
    facts: factsOf({
      Covers: after.of?.join(', ') ?? 'Everything in the workspace, this chat included',
      [`Spent this ${saved?.per}`]: saved && formatUsd(saved.spentUsd),
    }),
    notes: [
      {
        tone: 'attention',
        text: `It holds at once, and counts what has been spent this ${after.per} (UTC).`,
      },
    ],
  };
};
