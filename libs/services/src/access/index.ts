export * from './actors';
export * from './entities';
