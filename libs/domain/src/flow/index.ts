// Loaded in Temporal's sandbox: nothing here may import a library.
export * from './names';
export * from './outline';
export * from './position';
export * from './resume';
export * from './retries';
export * from './stretch';
export * from './verdict';
