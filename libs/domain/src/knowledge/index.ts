export * from './chunks';
export * from './names';
export * from './passages';
export * from './search';
