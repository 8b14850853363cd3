// A bundle of its own, reader.js, so that only `forge validate` waits for the YAML, CEL and JSON Schema libraries.
export { validateDefinitions } from '@forge/domain';
