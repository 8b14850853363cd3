import {
  type Difference,
  DIFFERENCE_KINDS,
  type DifferenceKind,
  type FieldChange,
  REPLAY_OUTCOMES,
  REPLAY_STATUSES,
  type ReplayOutcome,
  type ReplayStatus,
} from '@forge/domain';
import type { ReplayedRun, ReplayTally } from '@forge/services';
import { Field, ID, Int, ObjectType } from '@nestjs/graphql';
import { connectionType } from '../graphql/connection';
import { enumType, JsonScalar } from '../graphql/scalars';

export const ReplayOutcomeEnum = enumType('ReplayOutcome', REPLAY_OUTCOMES);
const ReplayStatusEnum = enumType('ReplayStatus', REPLAY_STATUSES);
const DifferenceKindEnum = enumType('DifferenceKind', DIFFERENCE_KINDS);

const inWords = { description: 'Such as "would now call billing/refund"' };

@ObjectType('ReplayFinding')
class FindingType {
  @Field(() => DifferenceKindEnum) kind!: DifferenceKind;
  @Field(() => String, inWords) summary!: string;
  @Field(() => Int, { description: 'How many runs' }) count!: number;
}

@ObjectType('ReplayTally', { description: 'Of the runs that the reader can see' })
export class ReplayTallyType implements Partial<ReplayTally> {
  @Field(() => Int) total!: number;
  @Field(() => Int) same!: number;
  @Field(() => Int) changed!: number;
  @Field(() => Int, { description: 'No difference was found, but they could not be followed to the end' })
  unknown!: number;
  @Field(() => Int, { description: 'Not compared yet' }) pending!: number;
  @Field(() => Int, { description: "Models' replies that came from the record" }) repliesReused!: number;
  @Field(() => Int, { description: 'Those that were asked for anew' }) repliesAsked!: number;
  @Field(() => [FindingType], { description: 'The weightiest first' }) summary!: FindingType[];
}

@ObjectType('Replay')
export class ReplayType {
  @Field(() => ID) id!: string;
  @Field(() => ReplayStatusEnum) status!: ReplayStatus;
  @Field(() => Int, { description: "Its target's" }) version!: number;
  @Field(() => Boolean, { description: 'It ran a draft, of its target or of something that this uses' })
  ofDraft!: boolean;
  @Field(() => Date) createdAt!: Date;
  @Field(() => Date, { nullable: true }) endedAt!: Date | null;
}

@ObjectType('FieldChange')
class FieldChangeType implements FieldChange {
  @Field(() => String, { description: 'Such as body.amount. Empty for the whole value' }) path!: string;
  @Field(() => JsonScalar, { nullable: true, description: 'As text, and cut, if it is long' })
  before?: FieldChange['before'];
  @Field(() => JsonScalar, { nullable: true }) after?: FieldChange['after'];
}

@ObjectType('Difference')
class DifferenceType implements Difference {
  @Field(() => DifferenceKindEnum) kind!: DifferenceKind;
  @Field(() => String, inWords) summary!: string;
  @Field(() => String, { nullable: true, description: 'The agent or workflow that has the step' })
  source!: string | null;
  @Field(() => String, { nullable: true }) stepId!: string | null;
  @Field(() => [FieldChangeType]) fields!: FieldChange[];
}

@ObjectType('ReplayedRun')
export class ReplayedRunType implements Partial<ReplayedRun> {
  @Field(() => ID, { description: "The real run's" }) id!: string;
  @Field(() => Int, { description: "The real run's" }) version!: number;
  @Field(() => Date, { description: "The real run's" }) createdAt!: Date;
  @Field(() => ID, { nullable: true, description: 'The run that followed its record' })
  replayedRunId!: string | null;
  @Field(() => ReplayOutcomeEnum) outcome!: ReplayOutcome;
  @Field(() => [DifferenceType]) differences!: Difference[];
}

export const ReplayConnection = connectionType('Replay', ReplayType);
export const ReplayedRunConnection = connectionType('ReplayedRun', ReplayedRunType);
