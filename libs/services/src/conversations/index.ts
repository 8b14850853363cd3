export * from './entities';
export * from './find';
export * from './history';
export * from './send';
export * from './page-context';
export * from './completions';
