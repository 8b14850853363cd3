import { type DefinitionKind, KIND_RULES } from '@forge/domain';

/** A plugin is trusted on its own page, with its members, and trust means nothing to the other kinds. */
export const isTrustable = (kind: DefinitionKind = 'agent'): boolean => KIND_RULES[kind].trustable ?? false;

export const hasTrust = (kind: DefinitionKind): boolean => isTrustable(kind) || kind === 'plugin';
