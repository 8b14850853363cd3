import {
  CALL_KINDS,
  CALL_STATUSES,
  type CallKind,
  type CallStatus,
  type ConditionResult,
  type Failure,
  FAILURE_STATES,
  RUN_TRIGGERS,
  type RunStatus,
  type RunTrigger,
  VISIT_STATUSES,
} from '@forge/domain';
import { type StepSummary, type Wait, WAIT_KINDS, type WaitKind } from '@forge/services';
import { ArgsType, Field, Float, ID, Int, ObjectType } from '@nestjs/graphql';
import { connectionType, countedConnectionType } from '../graphql/connection';
import { enumType } from '../graphql/scalars';

export const RunStatusEnum = enumType('RunStatus', VISIT_STATUSES);
export const CallKindEnum = enumType('CallKind', CALL_KINDS);
export const CallStatusEnum = enumType('CallStatus', CALL_STATUSES);
export const FailureStateEnum = enumType('FailureState', FAILURE_STATES);
export const RunTriggerEnum = enumType('RunTrigger', RUN_TRIGGERS);
const WaitKindEnum = enumType('WaitKind', WAIT_KINDS);

@ArgsType()
export class IdArgs {
  @Field(() => ID) id!: string;
}

@ArgsType()
export class StepArgs {
  @Field(() => String) stepId!: string;
}

@ObjectType('Failure')
export class FailureType implements Failure {
  @Field(() => String) code!: Failure['code'];
  @Field(() => String) message!: string;
}

@ObjectType('StepSummary')
export class StepSummaryType implements StepSummary {
  @Field(() => String) stepId!: string;
  @Field(() => RunStatusEnum, { description: 'Of its latest visit' }) status!: RunStatus;
  @Field(() => Int) visitCount!: number;
}

@ObjectType('Wait', { description: 'Something that keeps a run from moving' })
export class WaitType implements Wait {
  @Field(() => WaitKindEnum) kind!: WaitKind;
  @Field(() => String, { nullable: true, description: 'The one that an admin must connect' })
  credential?: string | null;
  @Field(() => String) message!: string;
  @Field(() => String, { nullable: true }) stepId?: string;
  @Field(() => Date, { nullable: true }) until?: Date | null;
  @Field(() => ID, { nullable: true }) approvalId?: string;
  @Field(() => String, { nullable: true }) event?: string;
  @Field(() => ID, { nullable: true, description: 'The child that it waits for' }) runId?: string | null;
  @Field(() => Int, {
    nullable: true,
    description: 'Queued runs of its definition that are before it, up to 2,000',
  })
  behind?: number;
}

@ObjectType('Run')
export class RunType {
  @Field(() => ID) id!: string;
  @Field(() => RunStatusEnum) status!: RunStatus;
  @Field(() => RunTriggerEnum) trigger!: RunTrigger;
  @Field(() => Date, { nullable: true, description: "When its schedule's slot was due" })
  scheduledAt!: Date | null;
  @Field(() => Int, { description: 'Of its agent or workflow' }) version!: number;
  @Field(() => Boolean, { description: 'That, or something that it uses, was a draft' }) ofDraft!: boolean;
  @Field(() => Boolean) trusted!: boolean;
  @Field(() => FailureType, { nullable: true }) error!: Failure | null;
  @Field(() => Float) inputTokens!: number;
  @Field(() => Float) outputTokens!: number;
  @Field(() => Float, { nullable: true }) spendCapUsd!: number | null;
  @Field(() => ID, { nullable: true }) conversationId!: string | null;
  @Field(() => ID, { nullable: true, description: 'Of a block or a branch: the run that it is shown in' })
  ownerId!: string | null;
  @Field(() => ID) rootId!: string;
  @Field(() => ID, { nullable: true, description: 'The run that this one retries' }) retryOf!: string | null;
  @Field(() => Date) createdAt!: Date;
  @Field(() => Date, { nullable: true }) startedAt!: Date | null;
  @Field(() => Date, { nullable: true }) endedAt!: Date | null;
}

@ObjectType('Condition', { description: 'An if, a stop condition or a goto that was tested' })
class ConditionType implements ConditionResult {
  @Field(() => String, { description: 'if, stop or goto' }) kind!: ConditionResult['kind'];
  @Field(() => String, { nullable: true }) to?: string;
  @Field(() => String, { nullable: true }) condition?: string;
  @Field(() => Boolean) held!: boolean;
  @Field(() => String, { nullable: true }) reason?: string;
}

@ObjectType('Visit', { description: "One visit of a step, or one item of that visit's fan-out" })
export class VisitType {
  @Field(() => ID) runId!: string;
  @Field(() => Int, { description: 'In the run, from 1' }) number!: number;
  @Field(() => String) stepId!: string;
  @Field(() => RunStatusEnum) status!: RunStatus;
  @Field(() => Int, { description: 'From 1' }) attempt!: number;
  @Field(() => FailureType, { nullable: true, description: 'Until it ends, that of the attempt before' })
  error!: Failure | null;
  @Field(() => [ConditionType], { nullable: true }) conditions!: ConditionResult[] | null;
  @Field(() => String, { nullable: true, description: 'Where it went, if not to the next step in order' })
  nextStepId!: string | null;
  @Field(() => Date, { nullable: true, description: 'When its wait is over, or its retry is due' })
  wakeAt!: Date | null;
  @Field(() => Boolean, { description: 'Copied from the run that this one retries' }) reused!: boolean;
  @Field(() => Date, { nullable: true }) startedAt!: Date | null;
  @Field(() => Date, { nullable: true }) endedAt!: Date | null;
}

@ObjectType('Call', { description: 'A request to a model or a tool, or a run that a step started' })
export class CallType {
  @Field(() => Int, { description: 'In its visit, from 1' }) number!: number;
  @Field(() => CallKindEnum) kind!: CallKind;
  @Field(() => String) name!: string;
  @Field(() => CallStatusEnum) status!: CallStatus;
  @Field(() => Int) attempt!: number;
  @Field(() => Int, { description: 'How many times it was sent' }) sends!: number;
  @Field(() => Boolean) repeatable!: boolean;
  @Field(() => FailureType, { nullable: true }) error!: Failure | null;
  @Field(() => ID, { nullable: true, description: 'The latest question about it' }) approvalId!:
    string | null;
  @Field(() => Float, {
    nullable: true,
    description: 'Of a model call that has ended, if its price is known',
  })
  costUsd!: number | null;
  @Field(() => Float, { nullable: true }) inputTokens!: number | null;
  @Field(() => Float, { nullable: true }) outputTokens!: number | null;
  @Field(() => Date, { nullable: true }) startedAt!: Date | null;
  @Field(() => Date, { nullable: true }) endedAt!: Date | null;
}

export const RunConnection = countedConnectionType('Run', RunType);
export const VisitConnection = connectionType('Visit', VisitType);
export const CallConnection = connectionType('Call', CallType);
