// What only activities may use: each write to a run, and the outbox.
export * from './definitions/documents';
export * from './journal';
export * from './platform/outbox';
export * from './platform/pipeline';
export type { Prepared } from './platform/prepared';
export * from './platform/rows';
export * from './platform/sql';
