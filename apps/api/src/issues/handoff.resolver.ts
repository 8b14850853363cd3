import { claimIssue, completeIssue, type Context, dispatchPublicKey, reportProgress } from '@forge/services';
import { Args, ArgsType, Field, Float, ID, Mutation, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { DefinitionType } from '../definitions/types';
import { Ctx } from '../graphql/request';
import { IdArgs } from '../runs/types';
import { IssueType } from './types';

const total = { nullable: true, description: 'The total so far' };

@ArgsType()
class ReportArgs extends IdArgs {
  @Field(() => ID, {
    nullable: true,
    description: 'With it, a late report cannot land on a later assignment',
  })
  runId?: string | null;
  @Field(() => Float, total) inputTokens?: number | null;
  @Field(() => Float, total) outputTokens?: number | null;
  @Field(() => Float, total) costUsd?: number | null;
}

@ArgsType()
class ProgressArgs extends ReportArgs {
  @Field(() => String, { nullable: true, description: 'What the agent is doing, in one line' }) step?:
    string | null;
}

@ArgsType()
class CompletionArgs extends ReportArgs {
  @Field(() => String) summary!: string;
  @Field(() => Boolean, { nullable: true, description: 'It could not be done, so the issue stays open' })
  failed?: boolean | null;
}

/** For an agent that works outside Forge. */
@Resolver(() => DefinitionType)
export class HandoffResolver {
  @Mutation(() => IssueType, { description: 'Takes an issue that waits for a claim, or that nobody has' })
  claimIssue(@Ctx() ctx: Context, @Args() args: IdArgs): Promise<IssueType> {
    return claimIssue(ctx, args);
  }

  @Mutation(() => IssueType, { description: 'GONE means that the run is over, and the work should stop' })
  reportProgress(@Ctx() ctx: Context, @Args() args: ProgressArgs): Promise<IssueType> {
    return reportProgress(ctx, args);
  }

  @Mutation(() => IssueType, { description: "Ends the issue's run, and posts the summary" })
  completeIssue(@Ctx() ctx: Context, @Args() args: CompletionArgs): Promise<IssueType> {
    return completeIssue(ctx, args);
  }

  @ResolveField(() => String, {
    nullable: true,
    description: "Verifies the posts to an agent's `webhookUrl` when it has no `webhookSecret`",
  })
  webhookPublicKey(@Ctx() { settings }: Context, @Parent() { id, kind }: DefinitionType): string | null {
    return kind === 'agent' ? dispatchPublicKey(settings, id) : null;
  }
}
