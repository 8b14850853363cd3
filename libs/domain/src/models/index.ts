export * from './allowance';
export * from './budgets';
export * from './cost';
export * from './model-set';
export * from './price';
export * from './providers';
export * from './spec';
