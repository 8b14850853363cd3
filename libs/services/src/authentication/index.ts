export { createApiKey, listApiKeys, revokeApiKey } from './api-keys';
export * from './authenticate';
export * from './recovery';
export * from './setup';
