import type { Type } from '@nestjs/common';
import { AccountsResolver } from './access/accounts.resolver';
import { ApiKeysResolver } from './access/api-keys.resolver';
import { InvitationsResolver } from './access/invitations.resolver';
import { WorkspacesResolver } from './access/workspaces.resolver';
import { AuditResolver } from './audit/audit.resolver';

export const resolvers: Type[] = [
  AccountsResolver,
  ApiKeysResolver,
  AuditResolver,
  InvitationsResolver,
  WorkspacesResolver,
];
