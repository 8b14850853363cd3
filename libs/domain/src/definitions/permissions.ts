import { hasRole, type Role } from '../access/roles';
import type { Definition } from './kinds';
import { type DefinitionKind, KIND_RULES } from './kinds/rules';

export function canWriteKind(actor: { role: Role; isOperator: boolean }, kind: DefinitionKind): boolean {
  const { writer } = KIND_RULES[kind];
  return writer === 'operator' ? actor.isOperator : hasRole(actor.role, writer);
}

export function canReadWhole(role: Role, kind: DefinitionKind): boolean {
  return !KIND_RULES[kind].publicFields || hasRole(role, 'admin');
}

/** The definition without the fields that the role may not read. */
export function readableBy(role: Role, definition: Definition): Definition {
  if (canReadWhole(role, definition.kind)) return definition;
  const fields = [
    'kind',
    'name',
    'title',
    'description',
    ...(KIND_RULES[definition.kind].publicFields ?? []),
  ];
  return Object.fromEntries(
    Object.entries(definition).filter(([field]) => fields.includes(field)),
  ) as Definition;
}

export interface Write {
  role: Role;
  /** By the editor or `apply`, rather than by an import. */
  direct: boolean;
  /** The version that it goes on top of. */
  base: 'none' | 'trusted' | 'untrusted';
}

/** An admin's edit of an untrusted version stays untrusted: they have vouched for their change, not for the rest. */
export function isTrustedWrite({ role, direct, base }: Write): boolean {
  return direct && hasRole(role, 'admin') && base !== 'untrusted';
}
