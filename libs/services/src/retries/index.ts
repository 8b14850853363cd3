export * from './retry';
export type { RetryRequest } from './source';
