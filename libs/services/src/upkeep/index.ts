export * from './diagnose';
export * from './reset-password';
export * from './restored';
export * from './retention';
export * from './jobs';
