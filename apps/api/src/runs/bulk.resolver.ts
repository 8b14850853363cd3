import { type BulkAction, type BulkState, pathOfBulk } from '@forge/domain';
import {
  type BulkCounts,
  type BulkOperation,
  type BulkRun,
  type Context,
  countBulkRuns,
  getBulkOperation,
  listBulkOperations,
  listBulkRuns,
  previewBulk,
  startBulk,
  stopBulk,
} from '@forge/services';
import { Args, ArgsType, Field, Int, Mutation, Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { loadUser, UserType } from '../access/people';
import { type Connection, PageArgs, toConnection } from '../graphql/connection';
import { defineBatch } from '../graphql/loaders';
import { type ApiRequest, Ctx, Request } from '../graphql/request';
import {
  BulkActionEnum,
  BulkCountsType,
  BulkOperationConnection,
  BulkOperationType,
  BulkRunConnection,
  BulkRunType,
  BulkStateEnum,
} from './bulk-types';
import { RunFilterInput } from './filter';
import { loadRun } from './loaders';
import { IdArgs, RunType } from './types';

const loadCounts = defineBatch(countBulkRuns);

@ArgsType()
class PreviewBulkArgs {
  @Field(() => BulkActionEnum) action!: BulkAction;
  @Field(() => RunFilterInput, {
    nullable: true,
    description: 'Without a `status`, a retry takes the failed runs, and a cancellation all that are open',
  })
  filter?: RunFilterInput | null;
  @Field(() => Boolean, {
    nullable: true,
    description: "Retry with today's versions, not those that the runs had",
  })
  currentVersion?: boolean | null;
}

@ArgsType()
class StartBulkArgs extends IdArgs {
  @Field(() => Boolean, {
    nullable: true,
    description: 'Also retry the `risky` runs, which may repeat the calls that the preview lists',
  })
  acceptSideEffects?: boolean | null;
  @Field(() => Boolean, {
    nullable: true,
    description: 'In place of that: also retry the `risky` runs, each of which asks before such a call',
  })
  askFirst?: boolean | null;
  @Field(() => Boolean, { nullable: true, description: 'Cancelled runs also undo their steps' })
  undo?: boolean | null;
  @Field(() => Int, {
    nullable: true,
    description: 'Default: 600 retries, and cancellations without a limit',
  })
  perMinute?: number | null;
}

@ArgsType()
class BulkRunsArgs extends PageArgs {
  @Field(() => [BulkStateEnum], { nullable: true }) state?: BulkState[] | null;
}

@Resolver(() => BulkOperationType)
export class BulkResolver {
  @Query(() => BulkOperationType)
  bulkOperation(@Ctx() ctx: Context, @Args() { id }: IdArgs): Promise<BulkOperationType> {
    return getBulkOperation(ctx, id);
  }

  @Query(() => BulkOperationConnection, {
    description: "Those that you have started, newest first. Admins see everyone's",
  })
  async bulkOperations(@Ctx() ctx: Context, @Args() page: PageArgs): Promise<Connection<BulkOperationType>> {
    return toConnection(await listBulkOperations(ctx, page));
  }

  @Mutation(() => BulkOperationType, {
    description:
      'Lists the runs that match now, and changes none. Read it again until it is no longer `checking`',
  })
  previewBulk(@Ctx() ctx: Context, @Args() args: PreviewBulkArgs): Promise<BulkOperationType> {
    return previewBulk(ctx, args);
  }

  @Mutation(() => BulkOperationType, { description: 'Does what a preview lists, and nothing else' })
  startBulk(@Ctx() ctx: Context, @Args() args: StartBulkArgs): Promise<BulkOperationType> {
    return startBulk(ctx, args);
  }

  @Mutation(() => BulkOperationType, {
    description: 'It touches no more runs. The retries that it started go on',
  })
  stopBulk(@Ctx() ctx: Context, @Args() { id }: IdArgs): Promise<BulkOperationType> {
    return stopBulk(ctx, id);
  }

  @ResolveField(() => String, { description: 'Its page in the console' })
  url(@Ctx() ctx: Context, @Parent() { id }: BulkOperation): string {
    return ctx.settings.publicUrl + pathOfBulk(id);
  }

  @ResolveField(() => UserType, { description: 'The person that it acts as' })
  actor(@Request() request: ApiRequest, @Parent() { actorId }: BulkOperation): Promise<UserType | undefined> {
    return loadUser(request, actorId);
  }

  @ResolveField(() => BulkCountsType)
  counts(@Request() request: ApiRequest, @Parent() { id }: BulkOperation): Promise<BulkCounts> {
    return loadCounts(request, id);
  }

  @ResolveField(() => BulkRunConnection, { description: 'Oldest first' })
  async runs(
    @Ctx() ctx: Context,
    @Parent() { id }: BulkOperation,
    @Args() args: BulkRunsArgs,
  ): Promise<Connection<BulkRunType>> {
    return toConnection(await listBulkRuns(ctx, id, args));
  }
}

@Resolver(() => BulkRunType)
export class BulkRunResolver {
  @ResolveField(() => RunType, { nullable: true })
  run(@Request() request: ApiRequest, @Parent() { runId }: BulkRun): Promise<RunType | undefined> {
    return loadRun(request, runId);
  }

  @ResolveField(() => RunType, { nullable: true })
  async retry(@Request() request: ApiRequest, @Parent() { retryId }: BulkRun): Promise<RunType | undefined> {
    return retryId ? loadRun(request, retryId) : undefined;
  }
}
