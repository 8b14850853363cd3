export * from './entities';
export * from './manage';
export * from './resolve';
