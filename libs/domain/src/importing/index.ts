export { type Converted, convertImport, type ImportTarget } from './convert';
export { renameDefinitions } from './rename';
