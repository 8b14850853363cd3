// `@forge/domain/wire`: what the API's values and errors are made of. The package's client publishes these types, so
// nothing here may lead to a package.
export type { ErrorCode } from './errors';
export { ExactNumber } from './values/exact-number';
export { type FileValue, isFileValue } from './values/files';
export type { Json, JsonObject } from './values/json';
export { parseJson } from './values/json-text';
export { stringifyExactly } from './values/raw-json';
