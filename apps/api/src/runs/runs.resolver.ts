import { type Json, type JsonObject, LIMITS } from '@forge/domain';
import { cancelRun, type Context, countRuns, getRun, listRuns, startRun, tryStep } from '@forge/services';
import { Args, ArgsType, Field, ID, Int, Mutation, Query, Resolver } from '@nestjs/graphql';
import { ArrayMaxSize, IsObject, IsOptional, MaxLength } from 'class-validator';
import { type CountedConnection, PageArgs, toCountedConnection } from '../graphql/connection';
import { Ctx } from '../graphql/request';
import { JsonScalar } from '../graphql/scalars';
import { RunFilterInput } from './filter';
import { IdArgs, RunConnection, RunType } from './types';

@ArgsType()
class RunsArgs extends PageArgs {
  @Field(() => RunFilterInput, { nullable: true, description: 'The same filters as one value' })
  filter?: RunFilterInput | null;
  @Field(() => Boolean, {
    nullable: true,
    description: 'Those that ask a person, by their nearest deadline, and then the oldest',
  })
  urgentFirst?: boolean | null;
}

@ArgsType()
class StartRunArgs {
  @Field(() => String) @MaxLength(200) name!: string;
  @Field(() => Int, { nullable: true, description: 'Default: the last trusted one, else the latest' })
  version?: number | null;
  @Field(() => Boolean, {
    nullable: true,
    description: 'Takes its draft, and those of what it uses. For builders',
  })
  draft?: boolean | null;
  @Field(() => JsonScalar, { nullable: true }) @IsOptional() @IsObject() vars?: JsonObject | null;
  @Field(() => JsonScalar, { nullable: true }) input?: Json;
  @Field(() => JsonScalar, {
    nullable: true,
    description: 'Such as `{"order": "1001"}`, over its definition\'s',
  })
  labels?: JsonObject | null;
  @Field(() => String, { nullable: true, description: 'A repeat returns the first run' })
  idempotencyKey?: string | null;
  @Field(() => [ID], {
    nullable: true,
    description: 'The files that it is given: uploads to `POST /files`, or those of runs that you can see',
  })
  @IsOptional()
  @ArrayMaxSize(LIMITS.filesPerRun)
  fileIds?: string[] | null;
}

@ArgsType()
class CancelRunArgs extends IdArgs {
  @Field(() => Boolean, { nullable: true, description: 'Also do the `undo` of each step that succeeded' })
  undo?: boolean | null;
}

@ArgsType()
class TryStepArgs {
  @Field(() => String) @MaxLength(200) name!: string;
  @Field(() => String) @MaxLength(200) stepId!: string;
  @Field(() => String, {
    nullable: true,
    description:
      'The definition as it is being edited, in YAML or JSON. Default: its draft, or else its latest version',
  })
  edited?: string | null;
  @Field(() => ID, { nullable: true, description: 'An earlier run of it, whose values the step reads' })
  runId?: string | null;
  @Field(() => JsonScalar, { nullable: true, description: "Over that run's" })
  @IsOptional()
  @IsObject()
  vars?: JsonObject | null;
  @Field(() => JsonScalar, { nullable: true, description: "Default: that run's" }) input?: Json;
  @Field(() => [ID], { nullable: true, description: "The files that it is given. Default: that run's" })
  @IsOptional()
  @ArrayMaxSize(LIMITS.filesPerRun)
  fileIds?: string[] | null;
}

@Resolver()
export class RunsResolver {
  @Query(() => RunConnection, { description: 'Newest first' })
  async runs(
    @Ctx() ctx: Context,
    @Args() direct: RunFilterInput,
    @Args() args: RunsArgs,
  ): Promise<CountedConnection<RunType>> {
    const request = { ...direct, ...args, ...args.filter };
    return toCountedConnection(await listRuns(ctx, request), () => countRuns(ctx, request));
  }

  @Query(() => RunType)
  run(@Ctx() ctx: Context, @Args() { id }: IdArgs): Promise<RunType> {
    return getRun(ctx, id);
  }

  @Mutation(() => RunType)
  startRun(@Ctx() ctx: Context, @Args() args: StartRunArgs): Promise<RunType> {
    return startRun(ctx, args);
  }

  @Mutation(() => RunType, {
    description: 'Starts a run of one step, in which a side effect is recorded and not sent',
  })
  tryStep(@Ctx() ctx: Context, @Args() args: TryStepArgs): Promise<RunType> {
    return tryStep(ctx, args);
  }

  @Mutation(() => RunType, { description: 'With the call in flight and the runs under it' })
  cancelRun(@Ctx() ctx: Context, @Args() { id, undo }: CancelRunArgs): Promise<RunType> {
    return cancelRun(ctx, id, { undo: undo ?? false });
  }
}
