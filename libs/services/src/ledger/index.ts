export * from './accounts';
export * from './budgets';
export * from './paid-call';
export * from './totals';
