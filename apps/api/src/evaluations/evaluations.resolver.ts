import type { CaseStatus, JsonObject } from '@forge/domain';
import {
  addRunAsCase,
  cancelEvaluation,
  compareEvaluations,
  type Context,
  exportResults,
  followEvaluations,
  getEvaluationRun,
  listCases,
  listEvaluationRuns,
  readCases,
  startEvaluation,
} from '@forge/services';
import {
  Args,
  ArgsType,
  Field,
  Float,
  ID,
  Int,
  Mutation,
  Query,
  Resolver,
  Subscription,
} from '@nestjs/graphql';
import { IsObject, IsOptional } from 'class-validator';
import { FileInput } from '../definitions/apply.resolver';
import { DefinitionType } from '../definitions/types';
import { type Connection, PageArgs, toConnection } from '../graphql/connection';
import { type ApiRequest, asSent, Ctx, Request } from '../graphql/request';
import { JsonScalar } from '../graphql/scalars';
import { Change } from '../runs/events.resolver';
import { IdArgs } from '../runs/types';
import {
  CaseFileType,
  CaseResultConnection,
  type CaseResultType,
  CaseStatusEnum,
  ComparisonType,
  EvaluationRunConnection,
  EvaluationRunType,
} from './types';

@ArgsType()
class EvaluationRunsArgs extends PageArgs {
  @Field(() => String, { nullable: true }) evaluation?: string | null;
  @Field(() => String, { nullable: true, description: 'An agent or a workflow' }) target?: string | null;
}

@ArgsType()
class CasesArgs extends PageArgs {
  @Field(() => ID) id!: string;
  @Field(() => CaseStatusEnum, { nullable: true }) status?: CaseStatus | null;
}

@ArgsType()
class CompareArgs extends PageArgs {
  @Field(() => ID, { description: 'The one before' }) baseId!: string;
  @Field(() => ID) id!: string;
}

@ArgsType()
class ReadCasesArgs {
  @Field(() => String, { description: 'The agent or workflow whose variables a column can fill' })
  target!: string;
  @Field(() => FileInput, { description: 'CSV, XLSX or JSON Lines' }) file!: FileInput;
  @Field(() => JsonScalar, {
    nullable: true,
    description: 'By heading: input, expected, tools, source, vars, vars.NAME, or null to leave it out',
  })
  @IsOptional()
  @IsObject()
  columns?: JsonObject | null;
}

@ArgsType()
class StartEvaluationArgs {
  @Field(() => String, {
    description: "An evaluation's, or with a caseFile or a goldenSet, an agent's or a workflow's",
  })
  name!: string;
  @Field(() => Boolean, {
    nullable: true,
    description: "Whether it is an evaluation's, where both have the name",
  })
  saved?: boolean | null;
  @Field(() => Int, { nullable: true, description: "The target's. Default: the latest" }) version?:
    number | null;
  @Field(() => Boolean, { nullable: true, description: 'Takes the drafts of the target and of what it uses' })
  draft?: boolean | null;
  @Field(() => FileInput, {
    nullable: true,
    description: "CSV, XLSX or JSON Lines, in place of the evaluation's own cases",
  })
  caseFile?: FileInput | null;
  @Field(() => JsonScalar, { nullable: true, description: 'Of the caseFile, as readCases takes them' })
  @IsOptional()
  @IsObject()
  columns?: JsonObject | null;
  @Field(() => String, {
    nullable: true,
    description: 'A collection, whose accepted items take their place too',
  })
  goldenSet?: string | null;
  @Field(() => Float, { nullable: true }) spendUsd?: number | null;
}

@ArgsType()
class AddCaseArgs {
  @Field(() => ID) runId!: string;
  @Field(() => String, { nullable: true, description: 'Default: NAME-checks, which is made if need be' })
  evaluation?: string | null;
}

@Resolver()
export class EvaluationsResolver {
  @Query(() => EvaluationRunConnection, { description: 'Newest first' })
  async evaluationRuns(
    @Ctx() ctx: Context,
    @Args() args: EvaluationRunsArgs,
  ): Promise<Connection<EvaluationRunType>> {
    return toConnection(await listEvaluationRuns(ctx, args));
  }

  @Query(() => EvaluationRunType)
  evaluationRun(@Ctx() ctx: Context, @Args() { id }: IdArgs): Promise<EvaluationRunType> {
    return getEvaluationRun(ctx, id);
  }

  @Query(() => CaseResultConnection, { description: "In order. A cursor is a case's number" })
  async evaluationCases(@Ctx() ctx: Context, @Args() args: CasesArgs): Promise<Connection<CaseResultType>> {
    return toConnection(await listCases(ctx, args));
  }

  @Query(() => ComparisonType, {
    description: 'A case is the same in both if its input and its variables are',
  })
  async compareEvaluations(@Ctx() ctx: Context, @Args() args: CompareArgs): Promise<ComparisonType> {
    const comparison = await compareEvaluations(ctx, args);
    return { ...toConnection(comparison), counts: comparison.counts };
  }

  @Query(() => String, { description: 'As CSV, with no cell that a spreadsheet takes for a formula' })
  exportEvaluation(@Ctx() ctx: Context, @Args() { id }: IdArgs): Promise<string> {
    return exportResults(ctx, id);
  }

  @Query(() => CaseFileType, { description: 'It saves nothing' })
  readCases(@Ctx() ctx: Context, @Args() args: ReadCasesArgs): Promise<CaseFileType> {
    return readCases(ctx, args);
  }

  @Mutation(() => EvaluationRunType)
  startEvaluation(@Ctx() ctx: Context, @Args() args: StartEvaluationArgs): Promise<EvaluationRunType> {
    return startEvaluation(ctx, args);
  }

  @Mutation(() => EvaluationRunType)
  cancelEvaluation(@Ctx() ctx: Context, @Args() { id }: IdArgs): Promise<EvaluationRunType> {
    return cancelEvaluation(ctx, id);
  }

  @Mutation(() => DefinitionType, {
    description: 'Returns the evaluation. The case expects what the run gave',
  })
  addRunAsCase(@Ctx() ctx: Context, @Args() args: AddCaseArgs): Promise<DefinitionType> {
    return addRunAsCase(ctx, args);
  }

  @Subscription(() => Change, {
    ...asSent,
    description: 'Sends at once, and when an evaluation starts, moves on or ends',
  })
  evaluationsChanged(@Request() request: ApiRequest): AsyncGenerator<Change> {
    return followEvaluations(request);
  }
}
