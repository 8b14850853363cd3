export * from './import';
export * from './manage';
export { BUNDLE_ACTIONS, type BundleAction, type BundlePlan } from './plan';
export type { BundleInput } from './unpack';
