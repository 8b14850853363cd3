export * from './entities';
export * from './find';
export * from './progress';
export * from './start';
