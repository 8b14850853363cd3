import { type Context, type IssueEntry, listIssueEntries, type Party, writerOf } from '@forge/services';
import { Args, ArgsType, Field, ID, Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { type Connection, PageArgs, toConnection } from '../graphql/connection';
import { type ApiRequest, Ctx, Request } from '../graphql/request';
import { IssueEntryConnection, IssueEntryType, loadParty, PartyType } from './types';

@ArgsType()
class ActivityArgs extends PageArgs {
  @Field(() => ID) id!: string;
}

@Resolver(() => IssueEntryType)
export class IssueActivityResolver {
  @Query(() => IssueEntryConnection, { description: 'Comments, summaries and changes, newest first' })
  async issueActivity(@Ctx() ctx: Context, @Args() args: ActivityArgs): Promise<Connection<IssueEntryType>> {
    return toConnection(await listIssueEntries(ctx, args));
  }

  @ResolveField(() => PartyType)
  author(@Request() request: ApiRequest, @Parent() entry: IssueEntry): Promise<Party | undefined> {
    return loadParty(request, writerOf(entry));
  }

  @ResolveField(() => PartyType, { nullable: true, description: 'The person whose key or run an agent used' })
  actingFor(
    @Request() request: ApiRequest,
    @Parent() { agentId, authorId }: IssueEntry,
  ): Promise<Party | undefined> {
    return loadParty(request, agentId && authorId);
  }

  @ResolveField(() => PartyType, { nullable: true, description: 'Whom it was assigned to' })
  assignee(@Request() request: ApiRequest, @Parent() { assigneeId }: IssueEntry): Promise<Party | undefined> {
    return loadParty(request, assigneeId);
  }
}
