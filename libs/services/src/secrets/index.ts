export * from './entities';
export * from './resolve';
