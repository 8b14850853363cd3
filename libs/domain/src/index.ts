export * from './access/hosts';
export * from './access/roles';
export * from './definitions';
export * from './errors';
export * from './flow';
export * from './limits';
export * from './runs';
export * from './values';
