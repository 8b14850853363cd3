export * from './entities';
export * from './list';
export * from './record';
