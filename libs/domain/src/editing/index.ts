export { formatPath } from '../definitions/problems';
export type { Path } from '../definitions/parts';
export { draftToYaml, readDraft } from './draft';
export { mentionsIn, renameVariable, usersOfVariable } from './mentions';
export { type Clash, mergeDrafts, type Rename, type Side } from './merge';
export { freshName, nameFault, slugOf, variableNameFault } from './names';
export { withValue } from './paths';
export { type Shift, shiftsBetween } from './shifts';
export * from './steps';
