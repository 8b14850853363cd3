export type { Embed } from './embed';
export * from './manage';
export * from './send';
export * from './visit';
