export * from './entities';
export * from './generate';
export * from './progress';
export * from './review';
