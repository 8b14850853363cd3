export * from './accounts';
export * from './diagnose';
export * from './rebuild';
export * from './restored';
export * from './retention';
export * from './rotate-key';
export * from './jobs';
export * from './expiring-keys';
