import type { RunFilter } from '@forge/domain';
import {
  type Context,
  type FailureGroup,
  type FailureReport,
  groupFailures,
  isIndexingOldRuns,
} from '@forge/services';
import { Args, ArgsType, Field, Float, ID, Int, ObjectType, Query, Resolver } from '@nestjs/graphql';
import { Ctx } from '../graphql/request';
import { JsonScalar } from '../graphql/scalars';
import { RunFilterInput } from './filter';

@ArgsType()
class FailuresArgs {
  @Field(() => RunFilterInput, { nullable: true }) filter?: RunFilterInput | null;
}

@ObjectType('FailureGroup', {
  description: 'The failed runs of one agent or workflow, at one step, with one cause',
})
class FailureGroupType implements FailureGroup {
  @Field(() => String) key!: string;
  @Field(() => String, { description: 'Of the agent or workflow' }) name!: string;
  @Field(() => String, { nullable: true }) title!: string | null;
  @Field(() => String, { nullable: true }) stepId!: string | null;
  @Field(() => String) cause!: string;
  @Field(() => String) code!: FailureGroup['code'];
  @Field(() => String, { description: 'The message, with `#` for each id and number' }) pattern!: string;
  @Field(() => String, { description: 'That of the latest run' }) message!: string;
  @Field(() => ID) lastRunId!: string;
  @Field(() => Int) count!: number;
  @Field(() => Int, { description: 'Those that have not been retried' }) openCount!: number;
  @Field(() => Date) firstAt!: Date;
  @Field(() => Date) lastAt!: Date;
  @Field(() => [Int], { description: 'How many started in each bucket of time' }) counts!: number[];
  @Field(() => JsonScalar, { description: 'The `RunFilter` that lists these runs' }) filter!: RunFilter;
  @Field(() => String, { description: 'That list in the console' }) url!: string;
}

@ObjectType('FailureReport')
class FailureReportType implements FailureReport {
  @Field(() => [FailureGroupType], { description: 'Up to 100, those with the most open failures first' })
  groups!: FailureGroup[];
  @Field(() => Int, { description: 'With those that are not listed' }) groupCount!: number;
  @Field(() => Date, { description: 'Where the first bucket starts' }) since!: Date;
  @Field(() => Float) bucketMs!: number;
}

@Resolver()
export class FailuresResolver {
  @Query(() => FailureReportType, { description: 'The failed runs that match, by workflow, step and cause' })
  failures(@Ctx() ctx: Context, @Args() { filter }: FailuresArgs): Promise<FailureReport> {
    return groupFailures(ctx, filter ?? {});
  }

  @Query(() => Boolean, {
    description: 'Some runs from before an upgrade cannot yet be found by their words or errors',
  })
  indexingOldRuns(@Ctx() ctx: Context): Promise<boolean> {
    return isIndexingOldRuns(ctx);
  }
}
