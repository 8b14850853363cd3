export * from './entities';
export * from './progress';
export * from './request';
export * from './review';
export * from './transcript';
