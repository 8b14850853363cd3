import type { Json, JsonObject } from '@forge/domain';
import { type Context, planRetry, type RetryPlan, retryRun, type SideEffect } from '@forge/services';
import { Args, ArgsType, Field, ID, Int, Mutation, ObjectType, Query, Resolver } from '@nestjs/graphql';
import { IsObject, IsOptional } from 'class-validator';
import { Ctx } from '../graphql/request';
import { JsonScalar } from '../graphql/scalars';
import { CallStatusEnum, IdArgs, RunType } from './types';

@ArgsType()
class RetryPlanArgs extends IdArgs {
  @Field(() => String, { nullable: true, description: "A step's id. Default: where the run ended" })
  from?: string | null;
  @Field(() => Int, { nullable: true, description: "A visit's number, for an earlier turn of a loop" })
  fromVisit?: number | null;
  @Field(() => Boolean, { nullable: true, description: "Use today's versions, not those that the run had" })
  currentVersion?: boolean | null;
  @Field(() => JsonScalar, { nullable: true, description: "Corrected variables, over the run's own" })
  @IsOptional()
  @IsObject()
  vars?: JsonObject | null;
  @Field(() => JsonScalar, { nullable: true, description: "A corrected input. Default: the run's own" })
  input?: Json;
}

@ArgsType()
class RetryRunArgs extends RetryPlanArgs {
  @Field(() => Boolean, { nullable: true, description: 'Needed when `retryPlan` lists side effects' })
  confirmed?: boolean | null;
  @Field(() => String, {
    nullable: true,
    description: "The plan's. With it, `confirmed` covers the side effects of that plan and no others",
  })
  basis?: string | null;
  @Field(() => Boolean, {
    nullable: true,
    description:
      'In place of `confirmed`: the retry asks, as of an unknown outcome, before each call that it could repeat',
  })
  askFirst?: boolean | null;
}

@ObjectType('SideEffect')
export class SideEffectType implements SideEffect {
  @Field(() => ID) runId!: string;
  @Field(() => String) stepId!: string;
  @Field(() => Int, { nullable: true, description: "The step's place in the version that ran, from 1" })
  stepNumber!: number | null;
  @Field(() => String) tool!: string;
  @Field(() => JsonScalar) args!: JsonObject;
  @Field(() => CallStatusEnum) status!: SideEffect['status'];
}

@ObjectType('RetryPlan')
class RetryPlanType implements RetryPlan {
  @Field(() => String) stepId!: string;
  @Field(() => Int, { nullable: true, description: "The step's place in the version that ran, from 1" })
  stepNumber!: number | null;
  @Field(() => Int) visit!: number;
  @Field(() => [SideEffectType], { description: 'Calls already made that the retry can repeat' })
  sideEffects!: SideEffectType[];
  @Field(() => String, { description: 'Differs once the side effects do' }) basis!: string;
  @Field(() => [String], { description: "The values that differ from the run's" }) corrected!: string[];
  @Field(() => [String], { description: 'What those make it do again, or ask again' }) notes!: string[];
}

@Resolver()
export class RetriesResolver {
  @Query(() => RetryPlanType)
  retryPlan(@Ctx() ctx: Context, @Args() args: RetryPlanArgs): Promise<RetryPlan> {
    return planRetry(ctx, args);
  }

  @Mutation(() => RunType, { description: 'Starts a new run that reuses the outputs before a step' })
  retryRun(@Ctx() ctx: Context, @Args() args: RetryRunArgs): Promise<RunType> {
    return retryRun(ctx, args);
  }
}
