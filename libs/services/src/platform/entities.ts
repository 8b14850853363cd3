import { ApiKey, Invitation, Membership, Session, SetupLink, User, Workspace } from '../access/entities';
import { AuditEntry } from '../audit/entities';
import { DefinitionVersion, StoredDefinition } from '../definitions/entities';
import { Secret } from '../secrets/entities';

export const entities = [
  ...[User, Workspace, Membership, Session, SetupLink, Invitation, ApiKey, AuditEntry, Secret],
  ...[StoredDefinition, DefinitionVersion],
];
