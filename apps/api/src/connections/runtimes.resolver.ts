import { type Context, testRuntime } from '@forge/services';
import { Args, Field, Int, Mutation, ObjectType, Resolver } from '@nestjs/graphql';
import { Ctx } from '../graphql/request';

@ObjectType()
class RuntimeTest {
  @Field(() => String, { nullable: true, description: 'Null if it answered' }) error!: string | null;
  @Field(() => String, { nullable: true, description: 'What it is, and what it can do' }) found!:
    string | null;
  @Field(() => Int) durationMs!: number;
}

@Resolver()
export class RuntimesResolver {
  @Mutation(() => RuntimeTest, { description: 'Has a worker connect to it. No turn is started' })
  testRuntime(@Ctx() ctx: Context, @Args('name', { type: () => String }) name: string): Promise<RuntimeTest> {
    return testRuntime(ctx, name);
  }
}
