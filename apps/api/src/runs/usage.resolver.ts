import {
  type Context,
  getUsage,
  type Purpose,
  PURPOSES,
  type Usage,
  type UsageRequest,
} from '@forge/services';
import { Args, ArgsType, Field, Float, Int, ObjectType, Query, Resolver } from '@nestjs/graphql';
import { MaxLength } from 'class-validator';
import { DefinitionKindEnum } from '../definitions/types';
import { Ctx } from '../graphql/request';
import { enumType } from '../graphql/scalars';

const PurposeEnum = enumType('SpendPurpose', PURPOSES);

@ObjectType()
class UsageTotals {
  @Field(() => Int) runs!: number;
  @Field(() => Int) failures!: number;
  @Field(() => Float, { description: 'As far as it is known' }) costUsd!: number;
  @Field(() => Int, { description: 'Runs whose cost is unknown' }) unpricedRuns!: number;
  @Field(() => Int, { description: 'Those of them that a runtime or an outside agent worked on' })
  outsideRuns!: number;
  @Field(() => Int, { description: 'Calls outside any run to a model with no price' }) unpricedCalls!: number;
}

@ObjectType()
class DayUsage extends UsageTotals {
  @Field(() => String, { description: 'YYYY-MM-DD' }) day!: string;
}

@ObjectType()
class AgentUsage extends UsageTotals {
  @Field(() => DefinitionKindEnum) kind!: string;
  @Field(() => String) name!: string;
  @Field(() => String, { nullable: true }) title!: string | null;
}

@ObjectType()
class PurposeUsage extends UsageTotals {
  @Field(() => PurposeEnum) purpose!: Purpose;
}

@ObjectType('Usage')
class UsageType implements Usage {
  @Field(() => UsageTotals) total!: UsageTotals;
  @Field(() => [DayUsage], { description: 'Oldest first, with no day left out' }) days!: DayUsage[];
  @Field(() => [AgentUsage], { description: 'The 100 dearest agents and workflows' }) agents!: AgentUsage[];
  @Field(() => [PurposeUsage], { description: 'What the total is made of, dearest first' })
  purposes!: PurposeUsage[];
}

@ArgsType()
class UsageArgs implements UsageRequest {
  @Field(() => Int, { defaultValue: 30, description: 'Up to and including today' }) days!: number;
  @Field(() => String, { defaultValue: 'UTC' }) @MaxLength(100) timeZone!: string;
}

@Resolver()
export class UsageResolver {
  @Query(() => UsageType, {
    description:
      'The top-level runs that you can see, by the day on which each began, and every paid call, by its own day',
  })
  usage(@Ctx() ctx: Context, @Args() args: UsageArgs): Promise<Usage> {
    return getUsage(ctx, args);
  }
}
