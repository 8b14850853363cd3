import {
  ISSUE_ENTRY_KINDS,
  ISSUE_PRIORITIES,
  ISSUE_STATUSES,
  type IssueEntryKind,
  type IssuePriority,
  type IssueStatus,
} from '@forge/domain';
import { findIssues, findParties, type Issue, type Party, PARTY_KINDS } from '@forge/services';
import { Field, ID, Int, ObjectType } from '@nestjs/graphql';
import { connectionType } from '../graphql/connection';
import { byId, defineLoader } from '../graphql/loaders';
import type { ApiRequest } from '../graphql/request';
import { enumType } from '../graphql/scalars';

export const IssueStatusEnum = enumType('IssueStatus', ISSUE_STATUSES);
export const IssuePriorityEnum = enumType('IssuePriority', ISSUE_PRIORITIES);
const IssueEntryKindEnum = enumType('IssueEntryKind', ISSUE_ENTRY_KINDS);
const PartyKindEnum = enumType('PartyKind', PARTY_KINDS);

@ObjectType('Party', { description: 'A person, an agent or a workflow' })
export class PartyType implements Party {
  @Field(() => PartyKindEnum) kind!: Party['kind'];
  @Field(() => String) name!: string;
  @Field(() => String, {
    nullable: true,
    description: 'Pass it as `assignee`. Null if hidden from you or deleted',
  })
  handle!: string | null;
}

@ObjectType('Issue')
export class IssueType {
  @Field(() => ID) id!: string;
  @Field(() => Int, { description: 'In its workspace. It serves wherever its id does' }) number!: number;
  @Field(() => String) title!: string;
  @Field(() => String, { description: 'Markdown' }) body!: string;
  @Field(() => IssueStatusEnum) status!: IssueStatus;
  @Field(() => IssuePriorityEnum) priority!: IssuePriority;
  @Field(() => Date) createdAt!: Date;
  @Field(() => Date) updatedAt!: Date;
}

@ObjectType('IssueEntry', { description: "One line of an issue's activity" })
export class IssueEntryType {
  @Field(() => ID) id!: string;
  @Field(() => IssueEntryKindEnum) kind!: IssueEntryKind;
  @Field(() => String, { nullable: true, description: 'Of a comment or a summary, in Markdown' }) text!:
    string | null;
  @Field(() => String, {
    nullable: true,
    description:
      'The new status or priority, the fields that were edited, or the status that the run ended in',
  })
  value!: string | null;
  @Field(() => ID, { nullable: true }) runId!: string | null;
  @Field(() => Date) createdAt!: Date;
}

export const IssueConnection = connectionType('Issue', IssueType);
export const IssueEntryConnection = connectionType('IssueEntry', IssueEntryType);

export const loadIssue = defineLoader<Issue>(async (ctx, ids) => byId(await findIssues(ctx, ids)));

const partyLoader = defineLoader<Party>(({ db, actor }, ids) => findParties(db.manager, actor, ids));

export async function loadParty(request: ApiRequest, id: string | null): Promise<Party | undefined> {
  return id === null ? undefined : partyLoader(request, id);
}
