export * from './kinds';
export * from './steps';
