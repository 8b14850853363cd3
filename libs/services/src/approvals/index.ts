export * from './decide';
export * from './entities';
export * from './find';
export * from './lifecycle';
export * from './watch';
export * from './decide-many';
export * from './waited';
export * from './restored';
