export { type Converted, convertImport, type ImportTarget } from './convert';
export { renameRunnables } from './rename';
