export * from './accounts';
export * from './paid-call';
export * from './totals';
