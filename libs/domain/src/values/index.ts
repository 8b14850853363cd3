export { CEL_FUNCTIONS } from './cel/catalogue';
export { CODE_GLOBALS } from './code/globals';
export { mentionsInCode } from './code/reads';
export { charsetOf, decodeText, NotText } from './decode';
export { formatDuration, parseDuration } from './duration';
export { ExactNumber, isLossyNumber, isNumber, numberOf, readNumber } from './exact-number';
export { evaluate, holds, listOf } from './expression';
export * from './files';
export { fitNumerals } from './fit-numerals';
export { formDefaults, formProblems } from './form';
export {
  approximate,
  canonicalJson,
  childOf,
  describeType,
  isBranch,
  isJsonObject,
  type Json,
  type JsonObject,
  objectOf,
  stringOf,
  typeOf,
} from './json';
export { schemaProblems } from './json-schema';
export {
  markNumerals,
  maskNumbers,
  parseJson,
  parseJsonText,
  structureReader,
  unmaskNumbers,
  valueOfText,
} from './json-text';
export { extractDocument, extractJson } from './reply';
export { configIn, emptyScope, type Scope } from './scope';
export { didYouMean } from './suggest';
export { fillText, fillValue, hasPlaceholder } from './template';
export { checkValue, cutText, firstLine, toText, utf8Length } from './text';
export { ValueError } from './value-error';
export { asGiven, readAs, resolveVariables, type Variable, variableType, withLoneFile } from './variables';
export { boundaryOf, withBodySecrets } from './http-body';
export * from './http-request';
export { headersOutput } from './http-reply';
export type { SecretRef } from './secret-refs';
export * from './decimal';
export { groupBy } from './group';
