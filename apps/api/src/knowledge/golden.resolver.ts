import { GOLDEN_GENERATION_STATUSES, type GoldenGenerationStatus, type GoldenStatus } from '@forge/domain';
import {
  type SharedCap,
  cancelGoldenGeneration,
  type Context,
  countGoldenItems,
  estimateGoldenSet,
  generateGoldenSet,
  getGoldenGeneration,
  type GoldenCounts,
  type GoldenGeneration,
  listGoldenGenerations,
  listGoldenItems,
  REVIEW_STATUSES,
  reviewGoldenItem,
  type ReviewStatus,
} from '@forge/services';
import {
  Args,
  ArgsType,
  Field,
  Float,
  ID,
  InputType,
  Int,
  Mutation,
  ObjectType,
  Parent,
  Query,
  ResolveField,
  Resolver,
} from '@nestjs/graphql';
import { loadSharedCap, SpendType } from '../graphql/shared-caps';
import { type Connection, connectionType, toConnection } from '../graphql/connection';
import { byId, defineLoader } from '../graphql/loaders';
import { type ApiRequest, Ctx, Request } from '../graphql/request';
import { enumType } from '../graphql/scalars';
import { IdArgs } from '../runs/types';
import { CollectionArgs, CollectionPageArgs } from './types';

const ReviewStatusEnum = enumType('GoldenItemStatus', REVIEW_STATUSES);
const StatusEnum = enumType('GoldenGenerationStatus', GOLDEN_GENERATION_STATUSES);

const loadCounts = defineLoader<GoldenCounts>(async (ctx, ids) => byId(await countGoldenItems(ctx, ids)));

@ObjectType('GoldenModel')
class GoldenModelType {
  @Field(() => String) name!: string;
}

@ObjectType('GoldenItem', {
  description: 'A question and its answer, model-labelled until a person edits them',
})
class GoldenItemType {
  @Field(() => ID) id!: string;
  @Field(() => ReviewStatusEnum) status!: GoldenStatus;
  @Field(() => String) question!: string | null;
  @Field(() => String) answer!: string | null;
  @Field(() => String, { description: "The checker's, for finding it supported" }) reason!: string | null;
  @Field(() => Boolean) edited!: boolean;
  @Field(() => String) document!: string;
  @Field(() => String) heading!: string;
  @Field(() => Int, { nullable: true }) page!: number | null;
  @Field(() => String, { description: 'Empty once its document no longer has it' }) passage!: string;
}

@ObjectType('GoldenEstimate')
class GoldenEstimateType {
  @Field(() => GoldenModelType) writer!: GoldenModelType;
  @Field(() => GoldenModelType) checker!: GoldenModelType;
  @Field(() => Int, {
    description: 'Fewer than were asked for, if there are too few passages without an item',
  })
  items!: number;
  @Field(() => Float) estimateUsd!: number;
  @Field(() => Float, { description: 'The smallest cap under which it can be expected to finish' })
  leastCapUsd!: number;
}

@ObjectType('GoldenGeneration')
class GoldenGenerationType {
  @Field(() => ID) id!: string;
  @Field(() => StatusEnum) status!: GoldenGenerationStatus;
  @Field(() => Int) wanted!: number;
  @Field(() => GoldenModelType) writer!: GoldenModelType;
  @Field(() => GoldenModelType) checker!: GoldenModelType;
  @Field(() => String, { nullable: true, description: 'Before the end, the fault that it is retrying after' })
  error!: string | null;
  @Field(() => Date) createdAt!: Date;
  @Field(() => Date, { nullable: true }) endedAt!: Date | null;
}

const GoldenItemConnection = connectionType('GoldenItem', GoldenItemType);
const GoldenGenerationConnection = connectionType('GoldenGeneration', GoldenGenerationType);

@ArgsType()
class ItemsArgs extends CollectionPageArgs {
  @Field(() => ReviewStatusEnum, { nullable: true }) status?: ReviewStatus | null;
}

@ArgsType()
class EstimateArgs extends CollectionArgs {
  @Field(() => Int) items!: number;
  @Field(() => String, { nullable: true, description: "Default: the workspace's default model" }) writer?:
    string | null;
  @Field(() => String, { nullable: true, description: 'Default: the writer' }) checker?: string | null;
}

@ArgsType()
class GenerateArgs extends EstimateArgs {
  @Field(() => Float) capUsd!: number;
}

@InputType({ description: 'An item as its reviewer read it' })
class GoldenItemBase {
  @Field(() => ReviewStatusEnum) status!: ReviewStatus;
  @Field(() => String) question!: string;
  @Field(() => String) answer!: string;
}

@ArgsType()
class ReviewArgs extends IdArgs {
  @Field(() => ReviewStatusEnum) status!: ReviewStatus;
  @Field(() => String, { nullable: true }) question?: string | null;
  @Field(() => String, { nullable: true }) answer?: string | null;
  @Field(() => GoldenItemBase, { nullable: true, description: 'CONFLICT if the item has changed since' })
  base?: GoldenItemBase | null;
}

@Resolver(() => GoldenGenerationType)
export class GoldenResolver {
  @Query(() => GoldenItemConnection, { description: 'Newest first' })
  async goldenItems(@Ctx() ctx: Context, @Args() args: ItemsArgs): Promise<Connection<GoldenItemType>> {
    return toConnection(await listGoldenItems(ctx, args));
  }

  @Query(() => GoldenGenerationConnection, { description: 'Newest first' })
  async goldenGenerations(
    @Ctx() ctx: Context,
    @Args() args: CollectionPageArgs,
  ): Promise<Connection<GoldenGenerationType>> {
    return toConnection(await listGoldenGenerations(ctx, args));
  }

  @Query(() => GoldenGenerationType)
  goldenGeneration(@Ctx() ctx: Context, @Args() { id }: IdArgs): Promise<GoldenGenerationType> {
    return getGoldenGeneration(ctx, id);
  }

  @Query(() => GoldenEstimateType)
  estimateGoldenSet(@Ctx() ctx: Context, @Args() args: EstimateArgs): Promise<GoldenEstimateType> {
    return estimateGoldenSet(ctx, args);
  }

  @Mutation(() => GoldenGenerationType, {
    description: 'It stops at the cap with fewer items, and never passes it',
  })
  generateGoldenSet(@Ctx() ctx: Context, @Args() args: GenerateArgs): Promise<GoldenGenerationType> {
    return generateGoldenSet(ctx, args);
  }

  @Mutation(() => GoldenGenerationType)
  cancelGoldenGeneration(@Ctx() ctx: Context, @Args() { id }: IdArgs): Promise<GoldenGenerationType> {
    return cancelGoldenGeneration(ctx, id);
  }

  @Mutation(() => GoldenItemType, { description: 'Only accepted items are used' })
  reviewGoldenItem(@Ctx() ctx: Context, @Args() args: ReviewArgs): Promise<GoldenItemType> {
    return reviewGoldenItem(ctx, args);
  }

  @ResolveField(() => Int, { description: 'The items that it has given for review' })
  async kept(@Request() request: ApiRequest, @Parent() { id }: GoldenGeneration): Promise<number> {
    return (await loadCounts(request, id))?.kept ?? 0;
  }

  @ResolveField(() => Int, {
    description: 'Those that repeated another, or that the checker found unsupported',
  })
  async dropped(@Request() request: ApiRequest, @Parent() { id }: GoldenGeneration): Promise<number> {
    return (await loadCounts(request, id))?.dropped ?? 0;
  }

  @ResolveField(() => SpendType)
  spend(@Request() request: ApiRequest, @Parent() { id }: GoldenGeneration): Promise<SharedCap | undefined> {
    return loadSharedCap(request, id);
  }
}
