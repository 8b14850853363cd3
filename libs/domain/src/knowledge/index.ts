export * from './chunks';
export * from './golden';
export * from './names';
export * from './passages';
export * from './search';
