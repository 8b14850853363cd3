import { BUDGET_PERIODS, type BudgetDefinition, type BudgetPeriod } from '@forge/domain';
import { type Context, listBudgets, type WorkspaceBudget } from '@forge/services';
import { Field, Float, ID, Int, ObjectType, Query, Resolver } from '@nestjs/graphql';
import { Ctx } from '../graphql/request';
import { enumType, JsonScalar } from '../graphql/scalars';

const BudgetPeriodEnum = enumType('BudgetPeriod', BUDGET_PERIODS);

@ObjectType('Budget', { description: 'A budget in its present day or month' })
class BudgetType implements Omit<WorkspaceBudget, 'warned'> {
  @Field(() => ID, { description: "Its definition's" }) id!: string;
  @Field(() => String) name!: string;
  @Field(() => Int) version!: number;
  @Field(() => JsonScalar) document!: BudgetDefinition;
  @Field(() => BudgetPeriodEnum) per!: BudgetPeriod;
  @Field(() => Float) capUsd!: number;
  @Field(() => Float) spentUsd!: number;
  @Field(() => Float, { description: 'The worst case of the calls under way' }) reservedUsd!: number;
  @Field(() => Date) resetsAt!: Date;
}

@Resolver()
export class BudgetsResolver {
  @Query(() => [BudgetType], { description: "The workspace's budgets, with what each has spent. For admins" })
  budgets(@Ctx() ctx: Context): Promise<WorkspaceBudget[]> {
    return listBudgets(ctx);
  }
}
