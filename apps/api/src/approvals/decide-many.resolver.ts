import { LIMITS } from '@forge/domain';
import { type Context, decideApprovals, type Decision } from '@forge/services';
import { Args, ArgsType, Field, ID, InputType, Int, Mutation, ObjectType, Resolver } from '@nestjs/graphql';
import { ArrayMaxSize, IsOptional, MaxLength } from 'class-validator';
import { Ctx } from '../graphql/request';
import { FailureType } from '../runs/types';
import { ApprovalType, DecisionEnum } from './types';

@InputType()
class ApprovalSeen {
  @Field(() => ID) id!: string;
  @Field(() => Int, { nullable: true, description: 'Default: 0' }) revision?: number | null;
}

@ArgsType()
class DecideManyArgs {
  @Field(() => [ApprovalSeen]) @ArrayMaxSize(LIMITS.pageSize) approvals!: ApprovalSeen[];
  @Field(() => DecisionEnum) decision!: Decision;
  @Field(() => String, { nullable: true }) @IsOptional() @MaxLength(10_000) comment?: string | null;
}

@ObjectType()
class DecisionResult {
  @Field(() => ID) id!: string;
  @Field(() => ApprovalType, { nullable: true }) approval?: ApprovalType;
  @Field(() => FailureType, { nullable: true, description: 'Why this one was not decided' })
  error?: { code: string; message: string };
}

@Resolver()
export class DecideManyResolver {
  @Mutation(() => [DecisionResult], {
    description: 'Each by itself. An unknown outcome is left for `decideApproval`',
  })
  async decideApprovals(@Ctx() ctx: Context, @Args() args: DecideManyArgs): Promise<DecisionResult[]> {
    const results = await decideApprovals(ctx, args);
    // graphql-js would throw an Error that a field returns.
    return results.map(({ error, ...rest }) => ({
      ...rest,
      error: error && { code: error.code, message: error.message },
    }));
  }
}
