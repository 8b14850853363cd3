export * from './look';
export * from './visitor';
