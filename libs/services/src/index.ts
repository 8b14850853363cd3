export * from './access';
export * from './audit';
export * from './definitions';
export * from './platform';
export * from './secrets';
