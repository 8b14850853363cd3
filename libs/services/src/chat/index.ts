export * from './page-context';
export * from './send';
