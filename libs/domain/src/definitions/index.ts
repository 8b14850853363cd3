export { definitionJsonSchema, dropLinks } from './editor-schema';
export * from './kinds';
export { type ModelParams, REASONING_EFFORTS } from './model-params';
export type { Notation, Reference } from './parts';
export {
  formatProblem,
  isError,
  type Located,
  type LocatedUnchecked,
  type Problem,
  problemAt,
  type SourceFile,
} from './problems';
export { readDefinitions, type ReadResult, validateDefinitions } from './read';
export { pastingFault } from './reading/pasting';
export {
  configNamesOf,
  type ConfigRead,
  configReadsOf,
  declaresConfig,
  fillInstructions,
  whyUnfilled,
} from './config-reads';
export { adviceToAdd, checkReferences, type KnownNames, modelsUsedAs, referencesOf } from './references';
export * from './steps';
export { diffDefinitions, diffTexts, sameDefinition } from './diff';
export { toYaml } from './write';
export * from './built-in-tools';
export { eventNamesOf } from './steps/wait';
export { toolUsesOf } from './tool-uses';
export type { Listener } from './notify-list';
export { asTriggered, triggerFindings } from './trigger-fit';
export * from './guide';
export * from './permissions';
export { isHandle } from './people';
export * from './publishing';
