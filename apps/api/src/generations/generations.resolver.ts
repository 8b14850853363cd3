import type { AgentDefinition } from '@forge/domain';
import {
  cancelGeneration,
  type Context,
  followGeneration,
  generateAgent,
  type Generation,
  GENERATION_STAGES,
  type GenerationStage,
  getGeneration,
  recentGenerations,
} from '@forge/services';
import {
  Args,
  ArgsType,
  Field,
  Float,
  ID,
  Mutation,
  ObjectType,
  Parent,
  Query,
  ResolveField,
  Resolver,
  Subscription,
} from '@nestjs/graphql';
import { type ApiRequest, asSent, Ctx, Request } from '../graphql/request';
import { enumType, JsonScalar } from '../graphql/scalars';
import { IdArgs } from '../runs/types';

const StageEnum = enumType('GenerationStage', GENERATION_STAGES);

@ObjectType()
class GenerationRound {
  @Field(() => [String], { description: 'Why the draft was sent back. Empty for the one that was accepted' })
  problems!: string[];
}

@ObjectType('Generation', { description: 'An agent being drafted for you to review. It saves nothing' })
class GenerationType {
  @Field(() => ID) id!: string;
  @Field(() => StageEnum) stage!: GenerationStage;
  @Field(() => String) description!: string;
  @Field(() => ID, { nullable: true }) conversationId!: string | null;
  @Field(() => [GenerationRound]) rounds!: GenerationRound[];
  @Field(() => String, { nullable: true, description: 'The draft that is being written' }) partial!:
    string | null;
  @Field(() => JsonScalar, { nullable: true, description: 'A valid definition, once it has succeeded' })
  draft!: AgentDefinition | null;
  @Field(() => String, { nullable: true, description: 'Before the end, the fault that it is retrying after' })
  error!: string | null;
  @Field(() => Date) createdAt!: Date;
  @Field(() => Date, { nullable: true }) endedAt!: Date | null;
}

@ArgsType()
class GenerateArgs {
  @Field(() => String, {
    nullable: true,
    description: 'What it should do. With a conversation, optional guidance',
  })
  description?: string | null;
  @Field(() => ID, { nullable: true, description: 'Take the steps, tools and model from this conversation' })
  conversationId?: string | null;
  @Field(() => String, {
    nullable: true,
    description: "The one that writes it. Default: the conversation's, else the default model",
  })
  model?: string | null;
}

@Resolver(() => GenerationType)
export class GenerationsResolver {
  @Query(() => GenerationType)
  generation(@Ctx() ctx: Context, @Args() { id }: IdArgs): Promise<GenerationType> {
    return getGeneration(ctx, id);
  }

  @Query(() => [GenerationType], { description: 'Your latest ten that you did not cancel, newest first' })
  recentGenerations(@Ctx() ctx: Context): Promise<GenerationType[]> {
    return recentGenerations(ctx);
  }

  @Mutation(() => GenerationType)
  generateAgent(@Ctx() ctx: Context, @Args() args: GenerateArgs): Promise<GenerationType> {
    return generateAgent(ctx, args);
  }

  @Mutation(() => GenerationType)
  cancelGeneration(@Ctx() ctx: Context, @Args() { id }: IdArgs): Promise<GenerationType> {
    return cancelGeneration(ctx, id);
  }

  @Subscription(() => GenerationType, {
    ...asSent,
    description: 'Sends it at once, and after each change until it has ended',
  })
  generationChanged(
    @Request() request: ApiRequest,
    @Args() { id }: IdArgs,
  ): Promise<AsyncGenerator<GenerationType>> {
    return followGeneration(request, id);
  }

  @ResolveField(() => Float, { nullable: true, description: 'Null when unknown' })
  costUsd(@Parent() { rounds }: Generation): number | null {
    return rounds.reduce<number | null>(
      (sum, { costUsd }) => (sum === null || costUsd === null ? null : sum + costUsd),
      0,
    );
  }
}
