export { charsetOf, decodeText, NotText } from './decode';
export { formatDuration, parseDuration } from './duration';
export { ExactNumber, isNumber, numberOf, readNumber } from './exact-number';
export { evaluate, holds, listOf } from './expression';
export { fitNumerals } from './fit-numerals';
export { formDefaults, formProblems } from './form';
export {
  approximate,
  canonicalJson,
  childOf,
  isBranch,
  isJsonObject,
  type Json,
  type JsonObject,
  objectOf,
  stringOf,
  typeOf,
} from './json';
export { schemaProblems } from './json-schema';
export { maskNumbers, parseJson, parseJsonText, unmaskNumbers, valueOfText } from './json-text';
export { extractDocument, extractJson } from './reply';
export { emptyScope, type Scope } from './scope';
export { didYouMean } from './suggest';
export { fillText, fillValue, hasPlaceholder, placeholdersOf } from './template';
export { checkValue, cutText, firstLine, toText, utf8Length } from './text';
export { ValueError } from './value-error';
export { asGiven, readAs, resolveVariables, type Variable, variableType } from './variables';
export { withBodySecrets } from './http-body';
export * from './http-request';
export type { SecretRef } from './secret-refs';
export * from './decimal';
