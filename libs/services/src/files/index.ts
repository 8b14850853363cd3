export * from './read';
export * from './store';
export { safeFileName } from './names';
