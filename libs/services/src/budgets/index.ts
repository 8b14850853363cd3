export { listBudgets, type WorkspaceBudget } from './list';
export { sweepBudgets, warnOfBudgetsAfter } from './warn';
