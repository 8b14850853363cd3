export * from './names';
export * from './scoring';
