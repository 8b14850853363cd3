export * from './cancel';
export * from './draft';
export * from './entities';
export * from './find';
export * from './pinning';
export * from './retry';
export * from './reuse';
export * from './start';
