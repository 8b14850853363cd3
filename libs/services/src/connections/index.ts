export * from './checks';
export * from './models';
export * from './tools';
export * from './runtimes';
