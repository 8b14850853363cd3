export * from './decide';
export * from './entities';
export * from './find';
export * from './lifecycle';
export * from './watch';
