export * from './decide';
export * from './find';
export * from './watch';
export * from './decide-many';
export * from './waited';
export * from './orphans';
