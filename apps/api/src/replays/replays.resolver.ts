import { hasReplayPassed, LIMITS, type ReplayOutcome } from '@forge/domain';
import {
  type SharedCap,
  cancelReplay,
  type Context,
  followReplays,
  getReplay,
  isReplayCurrent,
  listReplayedRuns,
  listReplays,
  type Replay,
  type ReplayTally,
  startReplay,
  tallyReplays,
} from '@forge/services';
import {
  Args,
  ArgsType,
  Field,
  Float,
  ID,
  Int,
  Mutation,
  Parent,
  Query,
  ResolveField,
  Resolver,
  Subscription,
} from '@nestjs/graphql';
import { loadUser, UserType } from '../access/people';
import { loadSharedCap, SpendType } from '../graphql/shared-caps';
import { type Connection, PageArgs, toConnection } from '../graphql/connection';
import { byId, defineLoader } from '../graphql/loaders';
import { type ApiRequest, asSent, Ctx, Request } from '../graphql/request';
import { Change } from '../runs/events.resolver';
import { IdArgs } from '../runs/types';
import {
  ReplayConnection,
  ReplayedRunConnection,
  type ReplayedRunType,
  ReplayOutcomeEnum,
  ReplayTallyType,
  ReplayType,
} from './types';

@ArgsType()
class ReplaysArgs extends PageArgs {
  @Field(() => String, { nullable: true, description: 'An agent or a workflow' }) target?: string | null;
  @Field(() => Boolean, { nullable: true }) ofDraft?: boolean | null;
}

@ArgsType()
class ReplayedRunsArgs extends PageArgs {
  @Field(() => ID, { description: "The replay's" }) id!: string;
  @Field(() => ReplayOutcomeEnum, { nullable: true }) outcome?: ReplayOutcome | null;
  @Field(() => String, { nullable: true, description: 'Only those with a difference that has this summary' })
  summary?: string | null;
}

@ArgsType()
class StartReplayArgs {
  @Field(() => String, { description: "An agent's or a workflow's" }) name!: string;
  @Field(() => Int, {
    nullable: true,
    description: `How many of its newest runs. Default: ${LIMITS.defaultReplayRuns}`,
  })
  last?: number | null;
  @Field(() => Int, { nullable: true, description: 'Default: the latest' }) version?: number | null;
  @Field(() => Boolean, { nullable: true, description: 'Its draft, and the drafts of what it uses' })
  draft?: boolean | null;
  @Field(() => Float, {
    nullable: true,
    description: `The most that new replies of models may cost. With 0, none is asked for. Default: ${LIMITS.defaultReplayUsd}`,
  })
  spendUsd?: number | null;
}

const loadTally = defineLoader<ReplayTally>(async (ctx, ids) => byId(await tallyReplays(ctx, ids)));

@Resolver(() => ReplayType)
export class ReplaysResolver {
  @Query(() => ReplayConnection, { description: 'Newest first' })
  async replays(@Ctx() ctx: Context, @Args() args: ReplaysArgs): Promise<Connection<ReplayType>> {
    return toConnection(await listReplays(ctx, args));
  }

  @Query(() => ReplayType)
  replay(@Ctx() ctx: Context, @Args() { id }: IdArgs): Promise<ReplayType> {
    return getReplay(ctx, id);
  }

  @Query(() => ReplayedRunConnection, {
    description: "A replay's runs that the reader can see, newest first",
  })
  async replayedRuns(
    @Ctx() ctx: Context,
    @Args() args: ReplayedRunsArgs,
  ): Promise<Connection<ReplayedRunType>> {
    return toConnection(await listReplayedRuns(ctx, args));
  }

  @Mutation(() => ReplayType, { description: 'Runs real runs again from their records. Nothing is sent' })
  startReplay(@Ctx() ctx: Context, @Args() args: StartReplayArgs): Promise<ReplayType> {
    return startReplay(ctx, args);
  }

  @Mutation(() => ReplayType)
  cancelReplay(@Ctx() ctx: Context, @Args() { id }: IdArgs): Promise<ReplayType> {
    return cancelReplay(ctx, id);
  }

  @Subscription(() => Change, {
    ...asSent,
    description: 'Sends at once, and when a replay starts, moves on or ends',
  })
  replaysChanged(@Request() request: ApiRequest): AsyncGenerator<Change> {
    return followReplays(request);
  }

  @ResolveField(() => String, { description: 'The agent or workflow that it runs' })
  async target(@Request() request: ApiRequest, @Parent() { id }: Replay): Promise<string | undefined> {
    return (await loadTally(request, id))?.target;
  }

  @ResolveField(() => ReplayTallyType)
  tally(@Request() request: ApiRequest, @Parent() { id }: Replay): Promise<ReplayTally | undefined> {
    return loadTally(request, id);
  }

  @ResolveField(() => Boolean, {
    description:
      'It has finished, the reader can see at least one of its runs, and all of those are the same',
  })
  async passed(@Request() request: ApiRequest, @Parent() { id, status }: Replay): Promise<boolean> {
    const tally = await loadTally(request, id);
    return tally !== undefined && hasReplayPassed(status, tally);
  }

  @ResolveField(() => Boolean, {
    description: 'Nothing that it ran has changed since, be that a draft or a config',
  })
  isCurrent(@Ctx() ctx: Context, @Parent() replay: Replay): Promise<boolean> {
    return isReplayCurrent(ctx, replay);
  }

  @ResolveField(() => SpendType)
  spend(@Request() request: ApiRequest, @Parent() { id }: Replay): Promise<SharedCap | undefined> {
    return loadSharedCap(request, id);
  }

  @ResolveField(() => UserType)
  actor(@Request() request: ApiRequest, @Parent() { actorId }: Replay): Promise<UserType | undefined> {
    return loadUser(request, actorId);
  }

  @ResolveField(() => String, { description: 'Its page in the console' })
  url(@Ctx() ctx: Context, @Parent() { id }: Replay): string {
    return `${ctx.settings.publicUrl}/replays/${id}`;
  }
}
