import { type Context, listFirings, previewSchedule, runScheduleNow } from '@forge/services';
import {
  Args,
  ArgsType,
  Field,
  Int,
  Mutation,
  ObjectType,
  Parent,
  Query,
  ResolveField,
  Resolver,
} from '@nestjs/graphql';
import { type Connection, connectionType, toConnection } from '../graphql/connection';
import { type ApiRequest, Ctx, Request } from '../graphql/request';
import { loadRun } from '../runs/loaders';
import { RunType } from '../runs/types';
import { FiringType, HistoryArgs } from './types';

const FiringConnection = connectionType('Firing', FiringType);

@ArgsType()
export class NextRunsArgs {
  @Field(() => Date, { nullable: true, description: 'Only times later than this. Default: now' })
  from?: Date | null;
  @Field(() => Int, { defaultValue: 5 }) count!: number;
}

@ArgsType()
class PreviewArgs extends NextRunsArgs {
  @Field(() => String, { nullable: true }) cron?: string | null;
  @Field(() => String, { nullable: true }) every?: string | null;
  @Field(() => String, { nullable: true }) timezone?: string | null;
  @Field(() => String, { nullable: true, description: 'The schedule that this would change' }) name?:
    string | null;
}

@ObjectType()
class SchedulePreview {
  @Field(() => String) words!: string;
  @Field(() => [Date]) nextRuns!: Date[];
}

@Resolver(() => FiringType)
export class SchedulesResolver {
  @Query(() => SchedulePreview, {
    description: 'When a schedule would fire if it were saved now. BAD_INPUT names the field',
  })
  previewSchedule(@Ctx() ctx: Context, @Args() args: PreviewArgs): Promise<SchedulePreview> {
    return previewSchedule(ctx, args);
  }

  @Query(() => FiringConnection, { description: "A schedule's history" })
  async firings(@Ctx() ctx: Context, @Args() args: HistoryArgs): Promise<Connection<FiringType>> {
    return toConnection(await listFirings(ctx, args));
  }

  @Mutation(() => RunType, { description: 'At once and as you, whether it is paused or not' })
  runScheduleNow(@Ctx() ctx: Context, @Args('name') name: string): Promise<RunType> {
    return runScheduleNow(ctx, name);
  }

  @ResolveField(() => RunType, { nullable: true })
  run(@Request() request: ApiRequest, @Parent() { runId }: FiringType): Promise<RunType | undefined> | null {
    return runId === null ? null : loadRun(request, runId);
  }
}
