export type { Holding } from './departure';
export * from './hand-over';
