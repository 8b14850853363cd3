export * from './cron';
export * from './downtime';
export * from './names';
export * from './policy';
export * from './sample';
export * from './slots';
export * from './words';
