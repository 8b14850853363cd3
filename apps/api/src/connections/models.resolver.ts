import { type Provider, PROVIDERS } from '@forge/domain';
import { type Context, getModelSetup, type ModelFacts, type ModelSetup, testModel } from '@forge/services';
import { Args, Field, Float, Int, Mutation, ObjectType, Query, Resolver } from '@nestjs/graphql';
import { Ctx } from '../graphql/request';
import { enumType } from '../graphql/scalars';

const ProviderEnum = enumType('Provider', PROVIDERS);

@ObjectType({ description: 'USD per million tokens' })
class Price {
  @Field(() => Float) input!: number;
  @Field(() => Float) output!: number;
}

@ObjectType('ModelSpec', {
  description: "A model's definition, filled out from the list that ships with Forge",
})
export class ModelSpecType implements ModelFacts {
  @Field(() => String, { nullable: true, description: 'Null for a default that no definition describes' })
  name!: string | null;
  @Field(() => ProviderEnum) provider!: Provider;
  @Field(() => String, { description: 'What the provider calls it' }) modelId!: string;
  @Field(() => String, { description: 'chat or embedding' }) type!: ModelFacts['type'];
  @Field(() => Boolean, { description: 'Its provider has its key or address' }) configured!: boolean;
  @Field(() => Price, { nullable: true }) price!: Price | null;
  @Field(() => Boolean) toolCalling!: boolean;
  @Field(() => Float, { nullable: true }) contextWindow!: number | null;
  @Field(() => Float, { nullable: true }) maxOutputTokens!: number | null;
}

@ObjectType()
class ProviderState {
  @Field(() => ProviderEnum) name!: Provider;
  @Field(() => Boolean) configured!: boolean;
  @Field(() => String, { description: 'The setting that configures it' }) setting!: string;
}

@ObjectType('ModelSetup')
class ModelSetupType implements ModelSetup {
  @Field(() => ModelSpecType, { nullable: true }) defaultModel!: ModelFacts | null;
  @Field(() => [ModelSpecType]) models!: ModelFacts[];
  @Field(() => [ProviderState]) providers!: ProviderState[];
  @Field(() => Boolean, { description: 'Some chat model can be used' }) ready!: boolean;
}

@ObjectType()
class ModelTest {
  @Field(() => String, { nullable: true, description: 'Null if it answered' }) error!: string | null;
  @Field(() => Int) durationMs!: number;
}

@Resolver()
export class ModelsResolver {
  @Query(() => ModelSetupType)
  modelSetup(@Ctx() ctx: Context): Promise<ModelSetup> {
    return getModelSetup(ctx);
  }

  @Mutation(() => ModelTest, {
    description: "Has a worker make one small call. Default: the platform's model",
  })
  testModel(
    @Ctx() ctx: Context,
    @Args('name', { type: () => String, nullable: true }) name?: string | null,
  ): Promise<ModelTest> {
    return testModel(ctx, name);
  }
}
