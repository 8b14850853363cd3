export * from './entities';
export * from './record';
