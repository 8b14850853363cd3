import type { Type } from '@nestjs/common';
import { AbsencesResolver } from './access/absences.resolver';
import { AccountsResolver } from './access/accounts.resolver';
import { ApiKeysResolver } from './access/api-keys.resolver';
import { DeparturesResolver } from './access/departures.resolver';
import { InvitationsResolver } from './access/invitations.resolver';
import { PreferencesResolver } from './access/preferences.resolver';
import { ServiceAccountsResolver } from './access/service-accounts.resolver';
import { SessionsResolver } from './access/sessions.resolver';
import { SignInResolver } from './access/sign-in.resolver';
import { WorkspacesResolver } from './access/workspaces.resolver';
import { ApprovalFieldsResolver } from './approvals/approval-fields.resolver';
import { ApprovalsResolver } from './approvals/approvals.resolver';
import { DecideManyResolver } from './approvals/decide-many.resolver';
import { AuditResolver } from './audit/audit.resolver';
import { RuntimesResolver } from './connections/runtimes.resolver';
import { CredentialsResolver, CredentialStandingResolver } from './connections/credentials.resolver';
import { DatabasesResolver } from './connections/databases.resolver';
import { MailResolver } from './connections/mail.resolver';
import { ModelsResolver } from './connections/models.resolver';
import { ApisResolver } from './connections/apis.resolver';
import { ServersResolver } from './connections/servers.resolver';
import { ToolsResolver } from './connections/tools.resolver';
import { ConversationsResolver } from './conversations/conversations.resolver';
import { CopilotResolver } from './copilot/copilot.resolver';
import { ApplyResolver } from './definitions/apply.resolver';
import { DefinitionsResolver } from './definitions/definitions.resolver';
import { OverviewResolver } from './definitions/overview.resolver';
import {
  PublishApprovalResolver,
  PublishingResolver,
  PublishRequestResolver,
} from './definitions/publishing.resolver';
import { UsedByResolver } from './definitions/usage.resolver';
import { DefinitionPeopleResolver } from './definitions/people.resolver';
import { VersionsResolver } from './definitions/versions.resolver';
import { EmbedFieldsResolver, EmbedsResolver } from './embeds/embeds.resolver';
import { EvaluationFieldsResolver } from './evaluations/evaluation-fields.resolver';
import { EvaluationsResolver } from './evaluations/evaluations.resolver';
import { ApprovalFilesResolver, FilesResolver } from './files/files.resolver';
import { GenerationsResolver } from './generations/generations.resolver';
import { IssueActivityResolver } from './issues/activity.resolver';
import { HandoffResolver } from './issues/handoff.resolver';
import { IssuesResolver } from './issues/issues.resolver';
import { GoldenResolver } from './knowledge/golden.resolver';
import { KnowledgeResolver } from './knowledge/knowledge.resolver';
import { MemoryResolver } from './memory/memory.resolver';
import { ChannelsResolver } from './notifications/channels.resolver';
import { NotificationsResolver } from './notifications/notifications.resolver';
import { PluginsResolver } from './plugins/plugins.resolver';
import { ReplaysResolver } from './replays/replays.resolver';
import { BulkResolver, BulkRunResolver } from './runs/bulk.resolver';
import { CallsResolver } from './runs/calls.resolver';
import { EventsResolver } from './runs/events.resolver';
import { FailuresResolver } from './runs/failures.resolver';
import { FindingResolver } from './runs/finding.resolver';
import { LiveResolver } from './runs/live.resolver';
import { PartsResolver } from './runs/parts.resolver';
import { RetriesResolver } from './runs/retries.resolver';
import { RunFieldsResolver } from './runs/run-fields.resolver';
import { RunsResolver } from './runs/runs.resolver';
import { BudgetsResolver } from './runs/budgets.resolver';
import { UsageResolver } from './runs/usage.resolver';
import { VisitsResolver } from './runs/visits.resolver';
import { SecretsResolver } from './secrets/secrets.resolver';
import { SignalsResolver } from './signals/signals.resolver';
import { MailboxesResolver } from './triggers/mailboxes.resolver';
import { SchedulesResolver } from './triggers/schedules.resolver';
import { TriggersResolver } from './triggers/triggers.resolver';
import { WebhooksResolver } from './triggers/webhooks.resolver';

export const resolvers: Type[] = [
  AbsencesResolver,
  AccountsResolver,
  ApiKeysResolver,
  ApplyResolver,
  ApprovalFieldsResolver,
  ApprovalsResolver,
  AuditResolver,
  BulkResolver,
  BulkRunResolver,
  CallsResolver,
  ChannelsResolver,
  ConversationsResolver,
  CopilotResolver,
  DecideManyResolver,
  DefinitionPeopleResolver,
  DefinitionsResolver,
  DeparturesResolver,
  EmbedFieldsResolver,
  EmbedsResolver,
  EvaluationFieldsResolver,
  EvaluationsResolver,
  ReplaysResolver,
  EventsResolver,
  FilesResolver,
  ApprovalFilesResolver,
  FailuresResolver,
  FindingResolver,
  GenerationsResolver,
  GoldenResolver,
  HandoffResolver,
  InvitationsResolver,
  IssueActivityResolver,
  IssuesResolver,
  KnowledgeResolver,
  LiveResolver,
  MemoryResolver,
  ModelsResolver,
  RuntimesResolver,
  ServersResolver,
  CredentialsResolver,
  CredentialStandingResolver,
  DatabasesResolver,
  NotificationsResolver,
  OverviewResolver,
  PluginsResolver,
  PreferencesResolver,
  RetriesResolver,
  RunFieldsResolver,
  PartsResolver,
  RunsResolver,
  SchedulesResolver,
  MailboxesResolver,
  MailResolver,
  SecretsResolver,
  ServiceAccountsResolver,
  SessionsResolver,
  SignalsResolver,
  SignInResolver,
  ToolsResolver,
  ApisResolver,
  TriggersResolver,
  UsageResolver,
  BudgetsResolver,
  UsedByResolver,
  PublishingResolver,
  PublishRequestResolver,
  PublishApprovalResolver,
  VersionsResolver,
  VisitsResolver,
  WebhooksResolver,
  WorkspacesResolver,
];
