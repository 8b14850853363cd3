export * from './address';
export * from './channels';
export * from './inbox';
export * from './sends';
export { summarizeStorms } from './storms';
