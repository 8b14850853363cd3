import type { Definition, DefinitionKind } from '../definitions/kinds';
import { hasRole, type Role } from './roles';

interface KindRules {
  writer: Role | 'operator';
  /** Connects Forge to something outside, so an import never writes it and it is always trusted. */
  connection: boolean;
  /** If given, the only fields that anyone below admin may read. */
  publicFields?: string[];
}

export const KIND_RULES: Record<DefinitionKind, KindRules> = {
  provider: {
    writer: 'admin',
    connection: true,
    publicFields: ['kind', 'name', 'title', 'description', 'api'],
  },
  model: { writer: 'admin', connection: true },
  mcpServer: {
    writer: 'operator',
    connection: true,
    publicFields: ['kind', 'name', 'title', 'description', 'allowUntrusted', 'tools'],
  },
  runtime: {
    writer: 'operator',
    connection: true,
    publicFields: ['kind', 'name', 'title', 'description', 'type', 'allowUntrusted'],
  },
  agent: { writer: 'builder', connection: false },
  workflow: { writer: 'builder', connection: false },
  channel: {
    writer: 'admin',
    connection: true,
    publicFields: ['kind', 'name', 'title', 'description', 'type', 'allowUntrusted'],
  },
  schedule: { writer: 'builder', connection: false },
  webhook: { writer: 'builder', connection: false },
  plugin: { writer: 'builder', connection: false },
  skill: { writer: 'builder', connection: false },
  collection: { writer: 'builder', connection: false },
  embed: { writer: 'builder', connection: false },
  evaluation: { writer: 'builder', connection: false },
};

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
  const fields = KIND_RULES[definition.kind].publicFields;
  return Object.fromEntries(
    Object.entries(definition).filter(([field]) => fields?.includes(field)),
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
