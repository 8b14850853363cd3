import { type Budget, readBudgets } from '@forge/services';
import { Field, Float, ObjectType } from '@nestjs/graphql';
import { byId, defineLoader } from './loaders';

@ObjectType('Spend')
export class SpendType {
  @Field(() => Float, { nullable: true }) capUsd!: number | null;
  @Field(() => Float, { nullable: true, description: 'Null when unknown' }) costUsd!: number | null;
}

/** Only for the budget of something that the caller has been found to see. */
export const loadBudget = defineLoader<Budget>(async ({ db }, ids) =>
  byId(await readBudgets(db.manager, ids)),
);
