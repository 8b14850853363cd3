import type { DefinitionKind } from '@forge/domain';

/** A plugin is trusted on its own page, with its members, and trust means nothing to the other kinds. */
export const isTrustable = (kind: DefinitionKind = 'agent'): boolean =>
  ['agent', 'workflow', 'skill'].includes(kind);

export const hasTrust = (kind: DefinitionKind): boolean => isTrustable(kind) || kind === 'plugin';
