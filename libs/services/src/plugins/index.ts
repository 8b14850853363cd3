export * from './import';
export * from './manage';
export { BUNDLE_ACTIONS, type BundleAction } from './plan';
