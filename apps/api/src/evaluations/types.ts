import {
  type Case,
  CASE_CHANGES,
  CASE_STATUSES,
  type CaseChange,
  type CaseScore,
  type CaseStatus,
  EVALUATION_STATUSES,
  type EvaluationStatus,
  type Json,
  type JsonObject,
  type Score,
} from '@forge/domain';
import { Field, Float, ID, Int, ObjectType } from '@nestjs/graphql';
import { connectionType, PageInfo } from '../graphql/connection';
import { enumType, JsonScalar } from '../graphql/scalars';

export const CaseStatusEnum = enumType('CaseStatus', CASE_STATUSES);
const EvaluationStatusEnum = enumType('EvaluationStatus', EVALUATION_STATUSES);
const CaseChangeEnum = enumType('CaseChange', CASE_CHANGES);
const byModel = { description: 'A model judged it' };

@ObjectType('Score')
class ScoreType implements Score {
  @Field(() => String) scorer!: string;
  @Field(() => Float, { description: 'The share of all the cases that passed it' }) value!: number;
  @Field(() => Float) threshold!: number;
  @Field(() => Boolean) passed!: boolean;
  @Field(() => Boolean, byModel) modelLabelled!: boolean;
}

@ObjectType('EvaluationRun')
export class EvaluationRunType {
  @Field(() => ID) id!: string;
  @Field(() => EvaluationStatusEnum) status!: EvaluationStatus;
  @Field(() => Int, { description: "Its target's" }) version!: number;
  @Field(() => Boolean, { description: 'Its target, or something that it uses, was a draft' })
  ofDraft!: boolean;
  @Field(() => Int) caseCount!: number;
  @Field(() => [ScoreType], { nullable: true, description: 'Once it has passed or failed' }) scores!:
    Score[] | null;
  @Field(() => Date) createdAt!: Date;
  @Field(() => Date, { nullable: true }) endedAt!: Date | null;
}

@ObjectType('CaseScore')
class CaseScoreType implements CaseScore {
  @Field(() => String) scorer!: string;
  @Field(() => Boolean) passed!: boolean;
  @Field(() => String, { nullable: true }) reason?: string;
  @Field(() => Boolean, byModel) modelLabelled!: boolean;
}

@ObjectType('Case')
class CaseType implements Case {
  @Field(() => JsonScalar, { nullable: true }) input!: Json;
  @Field(() => JsonScalar, { nullable: true }) expected?: Json;
  @Field(() => JsonScalar, { nullable: true }) vars?: JsonObject;
  @Field(() => [String], { nullable: true }) tools?: string[];
  @Field(() => String, { nullable: true }) source?: string;
}

@ObjectType('CaseResult')
export class CaseResultType {
  @Field(() => Int, { description: 'From 1' }) number!: number;
  @Field(() => CaseStatusEnum) status!: CaseStatus;
  @Field(() => CaseType) given!: Case;
  @Field(() => ID, { nullable: true }) runId!: string | null;
  @Field(() => String, { nullable: true, description: 'As text, cut if it is long' }) output!: string | null;
  @Field(() => String, { nullable: true, description: 'Why it could not be run or scored' }) error!:
    string | null;
  @Field(() => [CaseScoreType]) scores!: CaseScore[];
}

@ObjectType('CasePair')
class CasePairType {
  @Field(() => CaseChangeEnum) change!: CaseChange;
  @Field(() => CaseResultType, { nullable: true }) before: CaseResultType | undefined;
  @Field(() => CaseResultType, { nullable: true }) after: CaseResultType | undefined;
}

@ObjectType('ChangeCount')
class ChangeCountType {
  @Field(() => CaseChangeEnum) change!: CaseChange;
  @Field(() => Int) count!: number;
}

@ObjectType('Comparison')
export class ComparisonType {
  @Field(() => [ChangeCountType]) counts!: ChangeCountType[];
  @Field(() => [CasePairType], { description: 'The regressions first' }) nodes!: CasePairType[];
  @Field(() => PageInfo) pageInfo!: PageInfo;
}

@ObjectType('CaseColumn')
class CaseColumnType {
  @Field(() => String) heading!: string;
  @Field(() => String, { nullable: true, description: 'Null if it is left out' }) meaning!: string | null;
}

@ObjectType('CaseFile')
export class CaseFileType {
  @Field(() => [JsonScalar], { description: "As an evaluation's `cases` takes them" }) cases!: Case[];
  @Field(() => [String], { description: 'The columns that mean nothing to a case' }) ignored!: string[];
  @Field(() => [CaseColumnType]) columns!: CaseColumnType[];
}

export const EvaluationRunConnection = connectionType('EvaluationRun', EvaluationRunType);
export const CaseResultConnection = connectionType('CaseResult', CaseResultType);
