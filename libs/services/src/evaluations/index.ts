export * from './add-case';
export * from './case-files';
export * from './entities';
export * from './find';
export * from './prepare';
export * from './progress';
export * from './results';
export * from './start';
