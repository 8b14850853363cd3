import { type Context, getMemory, type Memory, saveMemory } from '@forge/services';
import { Args, ArgsType, Field, Mutation, ObjectType, Query, Resolver } from '@nestjs/graphql';
import { MaxLength } from 'class-validator';
import { Ctx } from '../graphql/request';

@ObjectType('Memory', { description: 'Shared by everyone who runs the agent or workflow' })
class MemoryType implements Memory {
  @Field(() => String) key!: string;
  @Field(() => String) text!: string;
  @Field(() => String) revision!: string;
  @Field(() => [String], { description: 'The keys that hold something' }) keys!: string[];
}

@ArgsType()
class MemoryArgs {
  @Field(() => String) @MaxLength(200) name!: string;
  @Field(() => String, { nullable: true, description: 'For a definition with a `memoryKey`' }) key?:
    string | null;
}

@ArgsType()
class SaveMemoryArgs extends MemoryArgs {
  @Field(() => String, { description: 'Empty to clear it' }) text!: string;
  @Field(() => String, {
    nullable: true,
    description: 'The one that you read. A change since then is a CONFLICT',
  })
  revision?: string | null;
}

@Resolver()
export class MemoryResolver {
  @Query(() => MemoryType)
  memory(@Ctx() ctx: Context, @Args() args: MemoryArgs): Promise<Memory> {
    return getMemory(ctx, args);
  }

  @Mutation(() => MemoryType)
  saveMemory(@Ctx() ctx: Context, @Args() args: SaveMemoryArgs): Promise<Memory> {
    return saveMemory(ctx, args);
  }
}
