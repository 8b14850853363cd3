import type { Type } from '@nestjs/common';
import { AccountsResolver } from './access/accounts.resolver';
import { ApiKeysResolver } from './access/api-keys.resolver';
import { InvitationsResolver } from './access/invitations.resolver';
import { WorkspacesResolver } from './access/workspaces.resolver';
import { AuditResolver } from './audit/audit.resolver';
import { ApplyResolver } from './definitions/apply.resolver';
import { DefinitionsResolver } from './definitions/definitions.resolver';
import { VersionsResolver } from './definitions/versions.resolver';
import { SecretsResolver } from './secrets/secrets.resolver';

export const resolvers: Type[] = [
  AccountsResolver,
  ApiKeysResolver,
  ApplyResolver,
  AuditResolver,
  DefinitionsResolver,
  InvitationsResolver,
  SecretsResolver,
  VersionsResolver,
  WorkspacesResolver,
];
