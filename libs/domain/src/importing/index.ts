export { convertImport } from './convert';
export { renameDefinitions } from './rename';
