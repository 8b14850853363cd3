import { z } from 'zod';
import { LIMITS } from '../../limits';
import { BUDGET_PERIODS } from '../../models/budgets';
import { header, name, spendCap } from '../fields';
import { defineKind } from '../kind';
import { notifyList, notifyParts } from '../notify-list';
import { errorIf, reference } from '../parts';
import { orSingle } from '../shorthand';

const budgetSchema = z.strictObject({
  kind: z.literal('budget'),
  ...header,
  spendUsd: spendCap.describe('The most that may be spent on models in one period, in US dollars'),
  per: z.enum(BUDGET_PERIODS).describe("Both end at midnight UTC, by the database's clock"),
  of: orSingle(z.array(name).min(1).max(LIMITS.budgetTargets))
    .optional()
    .describe('The agents and workflows that share it. Default: everything in the workspace'),
  notify: notifyList
    .optional()
    .describe('The people, groups and channels to warn at 80%, besides the admins'),
});
export type BudgetDefinition = z.infer<typeof budgetSchema>;

export const budget = defineKind(budgetSchema, (unchecked) => [
  ...(unchecked.of ?? []).flatMap((each, index) => reference(['of', index], 'runnable', each)),
  ...notifyParts(unchecked),
  ...(unchecked.notify ?? []).flatMap((listener, index) =>
    errorIf(listener?.on, ['notify', index, 'on'], 'a budget has one warning, so leave "on" out'),
  ),
]);
