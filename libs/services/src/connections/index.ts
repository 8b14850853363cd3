export * from './checks';
export * from './tools';
export * from './runtimes';
