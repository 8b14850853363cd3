import type { IssuePriority, IssueStatus } from '@forge/domain';
import {
  assignIssue,
  commentOnIssue,
  type Context,
  createIssue,
  followIssues,
  getIssue,
  type Issue,
  issueUrl,
  listIssues,
  type Party,
  updateIssue,
  writerOf,
} from '@forge/services';
import {
  Args,
  ArgsType,
  Field,
  Mutation,
  Parent,
  Query,
  ResolveField,
  Resolver,
  Subscription,
} from '@nestjs/graphql';
import { type Connection, SearchArgs, toConnection } from '../graphql/connection';
import { type ApiRequest, asSent, Ctx, Request } from '../graphql/request';
import { Change } from '../runs/events.resolver';
import { loadRun } from '../runs/loaders';
import { IdArgs, RunType } from '../runs/types';
import {
  IssueConnection,
  IssuePriorityEnum,
  IssueStatusEnum,
  IssueType,
  loadParty,
  PartyType,
} from './types';

const assignee = { nullable: true, description: "An agent's or workflow's name, or a member's email or id" };

@ArgsType()
class IssuesArgs extends SearchArgs {
  @Field(() => [IssueStatusEnum], { nullable: true }) status?: IssueStatus[] | null;
  @Field(() => IssuePriorityEnum, { nullable: true }) priority?: IssuePriority | null;
  @Field(() => String, assignee) assignee?: string | null;
  @Field(() => Boolean, { nullable: true, description: "Assigned to you, or to this key's agent" }) mine?:
    boolean | null;
  @Field(() => Boolean, { nullable: true }) unassigned?: boolean | null;
}

@ArgsType()
class CreateIssueArgs {
  @Field(() => String) title!: string;
  @Field(() => String, { nullable: true }) body?: string | null;
  @Field(() => IssuePriorityEnum, { nullable: true }) priority?: IssuePriority | null;
  @Field(() => String, assignee) assignee?: string | null;
}

@ArgsType()
class UpdateIssueArgs extends IdArgs {
  @Field(() => String, { nullable: true }) title?: string | null;
  @Field(() => String, { nullable: true }) body?: string | null;
  @Field(() => String, {
    nullable: true,
    description: 'CONFLICT if the edit would replace a title other than this',
  })
  baseTitle?: string | null;
  @Field(() => String, {
    nullable: true,
    description: 'CONFLICT if the edit would replace a body other than this',
  })
  baseBody?: string | null;
  @Field(() => IssueStatusEnum, { nullable: true }) status?: IssueStatus | null;
  @Field(() => IssuePriorityEnum, { nullable: true }) priority?: IssuePriority | null;
}

@ArgsType()
class AssignIssueArgs extends IdArgs {
  @Field(() => String, assignee) assignee?: string | null;
}

@ArgsType()
class CommentArgs extends IdArgs {
  @Field(() => String) text!: string;
}

@Resolver(() => IssueType)
export class IssuesResolver {
  @Query(() => IssueConnection, { description: 'Newest first' })
  async issues(@Ctx() ctx: Context, @Args() args: IssuesArgs): Promise<Connection<IssueType>> {
    return toConnection(await listIssues(ctx, args));
  }

  @Query(() => IssueType)
  issue(@Ctx() ctx: Context, @Args() { id }: IdArgs): Promise<IssueType> {
    return getIssue(ctx, id);
  }

  @Mutation(() => IssueType)
  createIssue(@Ctx() ctx: Context, @Args() args: CreateIssueArgs): Promise<IssueType> {
    return createIssue(ctx, args);
  }

  @Mutation(() => IssueType, { description: 'Closing an issue stops its run' })
  updateIssue(@Ctx() ctx: Context, @Args() args: UpdateIssueArgs): Promise<IssueType> {
    return updateIssue(ctx, args);
  }

  @Mutation(() => IssueType, {
    description: "Stops the former assignee's run, and opens an agent's. Without an assignee, it unassigns",
  })
  assignIssue(@Ctx() ctx: Context, @Args() args: AssignIssueArgs): Promise<IssueType> {
    return assignIssue(ctx, args);
  }

  @Mutation(() => IssueType)
  commentOnIssue(@Ctx() ctx: Context, @Args() args: CommentArgs): Promise<IssueType> {
    return commentOnIssue(ctx, args);
  }

  @Subscription(() => Change, {
    ...asSent,
    description: 'Sends at once, and when an issue or its activity changes',
  })
  issuesChanged(@Request() request: ApiRequest): AsyncGenerator<Change> {
    return followIssues(request);
  }

  @ResolveField(() => PartyType)
  author(@Request() request: ApiRequest, @Parent() issue: Issue): Promise<Party | undefined> {
    return loadParty(request, writerOf(issue));
  }

  @ResolveField(() => PartyType, { nullable: true })
  assignee(@Request() request: ApiRequest, @Parent() { assigneeId }: Issue): Promise<Party | undefined> {
    return loadParty(request, assigneeId);
  }

  @ResolveField(() => RunType, {
    nullable: true,
    description: 'Of its present assignment, if you can see it',
  })
  run(@Request() request: ApiRequest, @Parent() { runId }: Issue): Promise<RunType | undefined> | null {
    return runId ? loadRun(request, runId) : null;
  }

  @ResolveField(() => String, { description: 'Its page in the console' })
  url(@Ctx() ctx: Context, @Parent() issue: Issue): string {
    return issueUrl(ctx, issue);
  }
}
