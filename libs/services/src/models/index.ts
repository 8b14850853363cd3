export * from './availability';
export * from './embedding';
export * from './endpoint';
export { isLimited } from './permits';
export * from './setup';
export * from './workspace-models';
