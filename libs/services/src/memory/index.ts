export * from './edit';

export * from './notes';
