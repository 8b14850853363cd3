export * from './address';
export * from './channels';
export * from './entities';
export * from './inbox';
export { postToChannel } from './raise';
export * from './sends';
