export * from './cron';
export * from './names';
export * from './policy';
export * from './slots';
export * from './words';
