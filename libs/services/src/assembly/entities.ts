import { Absence } from '../absences/entities';
import {
  ApiKey,
  Invitation,
  Membership,
  ServiceAccount,
  Session,
  SetupLink,
  User,
  Workspace,
} from '../access/entities';
import { AuditEntry } from '../audit/entities';
import { BulkOperation, BulkRun } from '../bulk/entities';
import { Conversation } from '../conversations/entities';
import { DefinitionVersion, StoredDefinition } from '../definitions/entities';
import { Replay, ReplayCase } from '../replays/entities';
import { EvaluationCase, EvaluationRun } from '../evaluations/entities';
import { Generation } from '../generations/entities';
import { GoldenGeneration, GoldenItem } from '../golden/entities';
import { Issue, IssueEntry } from '../issues/entities';
import { Approval } from '../journal/approval-entity';
import { Call, Run, StoredEvent, Visit } from '../journal/entities';
import { RuntimeTurn } from '../journal/turns';
import { StoredDocument } from '../knowledge/entities';
import { Notice, NoticeSend, Notification } from '../notices/entities';
import { Secret } from '../secrets/entities';
import { Delivery, Firing, MailboxMessage } from '../triggers/entities';

export const entities = [
  User,
  Workspace,
  Membership,
  ServiceAccount,
  Session,
  SetupLink,
  Invitation,
  ApiKey,
  AuditEntry,
  Secret,
  StoredDefinition,
  DefinitionVersion,
  Run,
  Visit,
  Call,
  RuntimeTurn,
  StoredEvent,
  Approval,
  Absence,
  BulkOperation,
  BulkRun,
  Conversation,
  Generation,
  Firing,
  Delivery,
  MailboxMessage,
  Notice,
  Notification,
  NoticeSend,
  Issue,
  IssueEntry,
  StoredDocument,
  GoldenGeneration,
  GoldenItem,
  EvaluationRun,
  Replay,
  ReplayCase,
  EvaluationCase,
];
