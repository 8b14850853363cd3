// What `import … from 'forge'` gives. Programs rely on it: add to it, and change nothing.
export { ExactNumber, type FileValue, type Json, type JsonObject } from '@forge/domain/wire';
export { ForgeClient } from './client';
export { type ClientErrorCode, ForgeClientError } from './error';
export type * from './types';
