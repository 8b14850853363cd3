import { type SharedCap, readSharedCaps } from '@forge/services';
import { Field, Float, ObjectType } from '@nestjs/graphql';
import { byId, defineLoader } from './loaders';

@ObjectType('Spend')
export class SpendType {
  @Field(() => Float, { nullable: true }) capUsd!: number | null;
  @Field(() => Float, { nullable: true, description: 'Null when unknown' }) costUsd!: number | null;
}

/** Only for the shared cap of something that the caller has been found to see. */
export const loadSharedCap = defineLoader<SharedCap>(async ({ db }, ids) =>
  byId(await readSharedCaps(db.manager, ids)),
);
