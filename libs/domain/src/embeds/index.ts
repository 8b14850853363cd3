export * from './look';
export * from './sites';
export * from './visitor';
