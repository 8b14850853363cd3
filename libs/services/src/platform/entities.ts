import { ApiKey, Invitation, Membership, Session, SetupLink, User, Workspace } from '../access/entities';
import { Approval } from '../approvals/entities';
import { AuditEntry } from '../audit/entities';
import { Conversation } from '../conversations/entities';
import { DefinitionVersion, StoredDefinition } from '../definitions/entities';
import { EvaluationCase, EvaluationRun } from '../evaluations/entities';
import { GoldenGeneration, GoldenItem } from '../golden/entities';
import { StoredDocument } from '../knowledge/entities';
import { Generation } from '../generations/entities';
import { Issue, IssueEntry } from '../issues/entities';
import { RuntimeTurn } from '../journal/turns';
import { Notice, NoticeSend, Notification } from '../notifications/entities';
import { Call, Run, StoredEvent, Visit } from '../runs/entities';
import { Secret } from '../secrets/entities';
import { Delivery, Firing } from '../triggers/entities';

export const entities = [
  ...[User, Workspace, Membership, Session, SetupLink, Invitation, ApiKey, AuditEntry, Secret],
  ...[StoredDefinition, DefinitionVersion],
  ...[Run, Visit, Call, RuntimeTurn, StoredEvent, Approval, Conversation],
  Generation,
  ...[Firing, Delivery, Notice, Notification, NoticeSend],
  ...[Issue, IssueEntry],
  ...[StoredDocument, GoldenGeneration, GoldenItem, EvaluationRun, EvaluationCase],
];
