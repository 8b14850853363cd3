export * from './edit';
export * from './entities';
export * from './notes';
