import { LIMITS } from '@forge/domain';
import {
  answerUnknownOutcomes,
  type Context,
  decideApprovals,
  type Decided,
  type Decision,
  DEFAULT_PAGE_SIZE,
  listSameCause,
} from '@forge/services';
import {
  Args,
  ArgsType,
  Field,
  ID,
  InputType,
  Int,
  Mutation,
  ObjectType,
  Query,
  Resolver,
} from '@nestjs/graphql';
import { ArrayMaxSize, IsOptional, MaxLength } from 'class-validator';
import { Ctx } from '../graphql/request';
import { FailureType, IdArgs } from '../runs/types';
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

@ArgsType()
class SameCauseArgs extends IdArgs {
  @Field(() => Int, { nullable: true, defaultValue: DEFAULT_PAGE_SIZE }) first?: number | null;
}

@ObjectType()
class SameCause {
  @Field(() => [ApprovalType], { description: 'The oldest of them' }) nodes!: ApprovalType[];
  @Field(() => Int) total!: number;
}

@ArgsType()
class AnswerUnknownOutcomesArgs {
  @Field(() => [ID], { description: 'Questions of one cause' }) @ArrayMaxSize(LIMITS.pageSize) ids!: string[];
  @Field(() => DecisionEnum, { description: '`approve` calls again, and `reject` fails the step' })
  decision!: Decision;
  @Field(() => String, { nullable: true }) @IsOptional() @MaxLength(10_000) comment?: string | null;
}

/** graphql-js would throw an Error that a field returns. */
function asResult({ error, ...rest }: Decided): DecisionResult {
  return { ...rest, error: error && { code: error.code, message: error.message } };
}

@Resolver()
export class DecideManyResolver {
  @Mutation(() => [DecisionResult], {
    description: 'Each by itself. An unknown outcome is left for `answerUnknownOutcomes`',
  })
  async decideApprovals(@Ctx() ctx: Context, @Args() args: DecideManyArgs): Promise<DecisionResult[]> {
    return (await decideApprovals(ctx, args)).map(asResult);
  }

  @Query(() => SameCause, {
    description:
      'The questions about unknown outcomes that have the cause of this one, and are yours to answer',
  })
  unknownOutcomesLike(@Ctx() ctx: Context, @Args() args: SameCauseArgs): Promise<SameCause> {
    return listSameCause(ctx, args);
  }

  @Mutation(() => [DecisionResult], { description: 'Gives each of them the same answer' })
  async answerUnknownOutcomes(
    @Ctx() ctx: Context,
    @Args() args: AnswerUnknownOutcomesArgs,
  ): Promise<DecisionResult[]> {
    return (await answerUnknownOutcomes(ctx, args)).map(asResult);
  }
}
