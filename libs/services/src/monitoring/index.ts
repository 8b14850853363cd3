export * from './meter';
export * from './metrics';
export * from './tracing';
