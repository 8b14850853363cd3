export * from './availability';
export * from './defaults';
export * from './embedding';
export * from './endpoint';
export { isLimited } from './permits';
export * from './setup';
export * from './tryouts';
export * from './workspace-models';
