export * from './answers';
export * from './compare';
export * from './fields';
export * from './names';
export * from './places';
export * from './record';
