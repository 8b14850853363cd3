export * from './entities';
export * from './find';
export * from './visibility';
