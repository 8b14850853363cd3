export * from './import';
export * from './manage';
export type { BundleInput } from './unpack';
