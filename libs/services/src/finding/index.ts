export * from './csv';
export * from './failures';
