export * from './edit';
export * from './notes';
export * from './writers';
