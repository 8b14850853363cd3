export * from './entities';
export * from './raise';
