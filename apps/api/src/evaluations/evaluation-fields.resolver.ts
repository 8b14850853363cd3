import {
  type SharedCap,
  type Context,
  describeEvaluationRuns,
  type EvaluationProgress,
  type EvaluationRun,
} from '@forge/services';
import { Int, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { loadUser, UserType } from '../access/people';
import { loadSharedCap, SpendType } from '../graphql/shared-caps';
import { byId, defineLoader } from '../graphql/loaders';
import { type ApiRequest, Ctx, Request } from '../graphql/request';
import { EvaluationRunType } from './types';

const loadProgress = defineLoader<EvaluationProgress>(async (ctx, ids) =>
  byId(await describeEvaluationRuns(ctx, ids)),
);

@Resolver(() => EvaluationRunType)
export class EvaluationFieldsResolver {
  @ResolveField(() => String, { description: 'The agent or workflow that it runs' })
  async target(@Request() request: ApiRequest, @Parent() { id }: EvaluationRun): Promise<string | undefined> {
    return (await loadProgress(request, id))?.target;
  }

  @ResolveField(() => String, { nullable: true, description: 'Null for cases that no evaluation holds' })
  async evaluation(
    @Request() request: ApiRequest,
    @Parent() { id }: EvaluationRun,
  ): Promise<string | null | undefined> {
    return (await loadProgress(request, id))?.evaluation;
  }

  @ResolveField(() => Int)
  async passedCases(
    @Request() request: ApiRequest,
    @Parent() { id }: EvaluationRun,
  ): Promise<number | undefined> {
    return (await loadProgress(request, id))?.passedCases;
  }

  @ResolveField(() => Int)
  async failedCases(
    @Request() request: ApiRequest,
    @Parent() { id }: EvaluationRun,
  ): Promise<number | undefined> {
    return (await loadProgress(request, id))?.failedCases;
  }

  @ResolveField(() => Int, {
    description: 'Those of the failed cases that the spend cap left no room to run or judge',
  })
  async cappedCases(
    @Request() request: ApiRequest,
    @Parent() { id }: EvaluationRun,
  ): Promise<number | undefined> {
    return (await loadProgress(request, id))?.cappedCases;
  }

  @ResolveField(() => Boolean, { description: "Its cost is an upper bound, as that of a case's run is" })
  async costIsReserved(
    @Request() request: ApiRequest,
    @Parent() { id }: EvaluationRun,
  ): Promise<boolean | undefined> {
    return (await loadProgress(request, id))?.costIsReserved;
  }

  @ResolveField(() => Boolean, { description: 'Every score reached its threshold' })
  passed(@Parent() { status }: EvaluationRun): boolean {
    return status === 'passed';
  }

  @ResolveField(() => [String], { description: 'Those of its case file that meant nothing to a case' })
  ignoredColumns(@Parent() { settings }: EvaluationRun): string[] {
    return settings.ignoredColumns ?? [];
  }

  @ResolveField(() => Boolean)
  sideEffects(@Parent() { settings }: EvaluationRun): boolean {
    return settings.sideEffects ?? false;
  }

  @ResolveField(() => String, { nullable: true, description: 'The model that judged, by its id' })
  judgeModel(@Parent() { judge }: EvaluationRun): string | undefined {
    return judge?.id;
  }

  @ResolveField(() => SpendType, { description: 'Of its runs and its judge together' })
  spend(@Request() request: ApiRequest, @Parent() { id }: EvaluationRun): Promise<SharedCap | undefined> {
    return loadSharedCap(request, id);
  }

  @ResolveField(() => UserType)
  actor(@Request() request: ApiRequest, @Parent() { actorId }: EvaluationRun): Promise<UserType | undefined> {
    return loadUser(request, actorId);
  }

  @ResolveField(() => String, { description: 'Its page in the console' })
  url(@Ctx() ctx: Context, @Parent() { id }: EvaluationRun): string {
    return `${ctx.settings.publicUrl}/results/${id}`;
  }
}
