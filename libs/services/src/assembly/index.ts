export * from './database';
export * from './lifecycle';
