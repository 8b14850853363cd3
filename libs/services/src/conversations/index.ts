export * from './entities';
export * from './find';
export * from './history';
export * from './completions';
