export * from './names';
export * from './review';
export * from './compare';
