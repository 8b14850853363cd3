import type {
  ApprovalOptions,
  CallKind,
  CallRequest,
  CallResult,
  CallStatus,
  Chance,
  ConditionResult,
  DispatchPath,
  Failure,
  FileValue,
  Gate,
  Json,
  JsonObject,
  Labels,
  Listener,
  PageContext,
  Pins,
  Position,
  Prelude,
  Preview,
  Rehearsal,
  Retried,
  Role,
  PendingCommit,
  RunEvent,
  RunPart,
  RunStatus,
  RunTrigger,
} from '@forge/domain';
import { Column, CreateDateColumn, Entity, PrimaryColumn, type ValueTransformer } from 'typeorm';

// The driver reads numeric and bigint as text.
const transformer: ValueTransformer = {
  to: (value: unknown) => value,
  from: (value: string | null) => (value === null ? null : Number(value)),
};

/** A call that an earlier try of a run sent. The digest is of its tool and its arguments. */
export interface SentBefore {
  stepId: string;
  tool: string;
  digest: string;
}

@Entity('runs')
export class Run {
  /** Also its workflow's id. */
  @PrimaryColumn('uuid') id!: string;
  @Column('uuid') workspaceId!: string;
  @Column('uuid') definitionId!: string;
  @Column('integer') version!: number;
  @Column('json') pins!: Pins;
  @Column('boolean') trusted!: boolean;
  @Column('text') trigger!: RunTrigger;
  /** The schedule, webhook or mailbox that started it, which may have been deleted since. */
  @Column('uuid', { nullable: true }) triggerId!: string | null;
  /** When the schedule's slot was due, for its run, those under that, and their retries. */
  @Column('timestamptz', { nullable: true }) scheduledAt!: Date | null;
  /** Its definition's notification list and its trigger's. */
  @Column('json', { nullable: true }) notify!: Listener[] | null;
  @Column('uuid') actorId!: string;
  /** The highest role that the run may use. */
  @Column('text') actorRole!: Role;
  /** The highest role that `runnableBy` goes by, where that is another: a trigger's owner's. */
  @Column('text', { nullable: true }) starterRole!: Role | null;
  /** Of a top-level run: who took it over when its actor left. Its whole tree then acts as them. */
  @Column('uuid', { nullable: true }) heirId!: string | null;
  /** Of a top-level run: who else counts as having started it, to `allowSelf`. */
  @Column('uuid', { array: true }) behindIds!: string[];
  /** Of a top-level run: what the key that started it is limited to. */
  @Column('uuid', { array: true, nullable: true }) onlyIds!: string[] | null;
  /** The agent that started it in the actor's name, with a key or a tool. */
  @Column('uuid', { nullable: true }) viaAgentId!: string | null;
  /** The issue whose assignment it is, and how that reaches the assignee. */
  @Column('uuid', { nullable: true }) issueId!: string | null;
  @Column('text', { nullable: true }) dispatchPath!: DispatchPath | null;
  @Column('json', { nullable: true }) context!: PageContext | null;
  @Column('json', { nullable: true }) prelude!: Prelude | null;
  /** What its person was told as it started, such as that an attachment was left out. */
  @Column('json', { nullable: true }) notices!: string[] | null;
  /** The embed whose visitor this run, or one above it, answers. */
  @Column('uuid', { nullable: true }) embedId!: string | null;
  @Column('text', { nullable: true }) idempotencyKey!: string | null;
  @Column('uuid', { nullable: true }) conversationId!: string | null;
  /** The person whose conversation or private collection this run, or one above it, draws on. */
  @Column('uuid', { nullable: true }) privateTo!: string | null;
  @Column('uuid', { nullable: true }) parentId!: string | null;
  @Column('uuid') rootId!: string;
  @Column('uuid') rootDefinitionId!: string;
  /** The part of its definition that it performs, where that is not the whole. Its values are then its parent's. */
  @Column('json', { nullable: true }) part!: RunPart | null;
  /** Of a block or a branch: the nearest run above it that is neither, within which it is shown. */
  @Column('uuid', { nullable: true }) ownerId!: string | null;
  /** Of a top-level run: the branches in its tree that end as soon as their calls are back. */
  @Column('uuid', { array: true, nullable: true }) windingDown!: string[] | null;
  /** From the root down to this run. */
  @Column('uuid', { array: true }) lineage!: string[];
  /** Its callers' `eachCall` approvals, nearest first, which hold for the calls made under it. */
  @Column('json', { nullable: true }) eachCall!: ApprovalOptions[] | null;
  @Column('uuid', { nullable: true }) retryOf!: string | null;
  /** Its first visit keeps what the retried one had finished. This is that visit's step, or the step in it to go back to. */
  @Column('text', { nullable: true }) resumesFrom!: string | null;
  /** Of a top-level retry that asks first: the calls that it could repeat. */
  @Column('json', { nullable: true }) sentBefore!: SentBefore[] | null;
  /** Shared by a run and all of its retries. */
  @Column('uuid') firstTryId!: string;
  /** Where it began. Its workflow knows where it is now. */
  @Column('json') position!: Position;
  @Column('json') vars!: JsonObject;
  @Column('json', { nullable: true }) input!: Json;
  /** The files that came with its input: its `run.files`. */
  @Column('json', { nullable: true }) files!: FileValue[] | null;
  @Column('json', { nullable: true }) labels!: Labels | null;
  @Column('text') memoryKey!: string;
  @Column('text') status!: RunStatus;
  @Column('json', { nullable: true }) output!: Json;
  @Column('json', { nullable: true }) error!: Failure | null;
  @Column('numeric', { transformer, nullable: true }) spendCapUsd!: number | null;
  /** The agents and workflows above it, with the agents that performed the calling steps. Null at the top. */
  @Column('uuid', { array: true, nullable: true }) callerIds!: string[] | null;
  /** It also draws on this shared cap, as do the runs under it. */
  @Column('uuid', { nullable: true }) sharedCapId!: string | null;
  @Column('json', { nullable: true }) rehearsal!: Rehearsal | null;
  /** The worst case of the model calls under way. Kept only where there is a cap. */
  @Column('numeric', { transformer }) reservedUsd!: number;
  /** With the tokens, this includes the runs that it started. */
  @Column('numeric', { transformer }) costUsd!: number;
  @Column('boolean') costUnknown!: boolean;
  @Column('bigint', { transformer }) inputTokens!: number;
  @Column('bigint', { transformer }) outputTokens!: number;
  /** Its definition's `limits.concurrency`, for a top-level run. */
  @Column('integer', { nullable: true }) maxConcurrency!: number | null;
  /** The span of the request that started its top-level run, where requests are traced. */
  @Column('text', { nullable: true }) traceParent!: string | null;
  /** It, or a run above it, was under way or about to be retried in a backup that has been restored. */
  @Column('boolean') restored!: boolean;
  /** One of the versions that it pins was a draft. */
  @Column('boolean') ofDraft!: boolean;
  /** Its parent's workflow no longer holds its own as a child, and so must be told of its end. */
  @Column('boolean') wakesParent!: boolean;
  @Column('integer') lastSeq!: number;
  @CreateDateColumn({ type: 'timestamptz' }) createdAt!: Date;
  @Column('timestamptz', { nullable: true }) startedAt!: Date | null;
  @Column('timestamptz', { nullable: true }) endedAt!: Date | null;
  /** When the sweep last asked Temporal about it. */
  @Column('timestamptz') checkedAt!: Date;
}

/** What a visit can wait for, other than a person. */
export const WAIT_REASONS = [
  'timer',
  'event',
  'retry',
  'claim',
  'report',
  'runtime',
  'model',
  'credential',
  'budget',
] as const;

/** One visit of a step, or one item of that visit's fan-out. */
@Entity('run_visits')
export class Visit {
  @PrimaryColumn('uuid') runId!: string;
  @PrimaryColumn('integer') number!: number;
  @PrimaryColumn('integer') item!: number;
  @Column('text') stepId!: string;
  @Column('text') status!: RunStatus;
  /** Earlier attempts are over, and are refused. */
  @Column('integer') attempt!: number;
  /** Its workflow's count of attempts and failures, as of the latest retry. */
  @Column('json', { nullable: true }) retried!: Retried | null;
  /** Raised at each claim and at the end. Only its holder may write. */
  @Column('integer') fence!: number;
  @Column('json', { nullable: true }) itemValue!: Json;
  /** Filled in once, so that what was approved and what is retried stay the same. */
  @Column('json', { nullable: true }) input!: Preview | null;
  @Column('json', { nullable: true }) output!: Json;
  @Column('json', { nullable: true }) error!: Failure | null;
  /** What a code step wrote with `console.log`. */
  @Column('json', { nullable: true }) log!: string | null;
  @Column('json', { nullable: true }) conditions!: ConditionResult[] | null;
  @Column('text', { nullable: true }) nextStepId!: string | null;
  @Column('text', { nullable: true }) waitReason!: (typeof WAIT_REASONS)[number] | null;
  @Column('timestamptz', { nullable: true }) wakeAt!: Date | null;
  /** `{by, comment, values}` of its approval, once that is given. */
  @Column('json', { nullable: true }) answer!: JsonObject | null;
  /** Kept for a replay: the memory as its templates read it, and what its code took from the clock and from chance. */
  @Column('json', { nullable: true }) memory!: string | null;
  @Column('json', { nullable: true }) chance!: Chance | null;
  /** Copied from the run that this one retries. */
  @Column('boolean') reused!: boolean;
  /** Where it was performed if it is reused, and otherwise the item whose block it takes up. The number is the same. */
  @Column('uuid', { nullable: true }) originRunId!: string | null;
  @Column('integer', { nullable: true }) originItem!: number | null;
  @Column('timestamptz', { nullable: true }) startedAt!: Date | null;
  @Column('timestamptz', { nullable: true }) endedAt!: Date | null;
}

/** A request to a model or a tool, or a run started by a visit. */
@Entity('run_calls')
export class Call {
  @PrimaryColumn('uuid') runId!: string;
  @PrimaryColumn('integer') visit!: number;
  @PrimaryColumn('integer') item!: number;
  @PrimaryColumn('integer') number!: number;
  /** Its part in the step, such as `turn:2`. A resumed step finds its finished calls by it. */
  @Column('text') key!: string;
  @Column('text') kind!: CallKind;
  @Column('json') name!: string;
  @Column('text') status!: CallStatus;
  @Column('integer') attempt!: number;
  @Column('integer') sends!: number;
  @Column('boolean') repeatable!: boolean;
  /** A send of it may have been carried out, whatever its status says. */
  @Column('boolean') inDoubt!: boolean;
  @Column('text') gate!: Gate;
  @Column('json') request!: CallRequest;
  @Column('json', { nullable: true }) result!: CallResult | null;
  @Column('json', { nullable: true }) error!: Failure | null;
  /** Answers that came after the run had gone on without them. */
  @Column('json', { nullable: true }) lateResults!: (CallResult & { send: number })[] | null;
  @Column('json', { nullable: true }) pendingCommit!: PendingCommit | null;
  /** The latest question about it. */
  @Column('uuid', { nullable: true }) approvalId!: string | null;
  @Column('uuid', { nullable: true }) childRunId!: string | null;
  /** A model call's text comes after this event. */
  @Column('integer') afterSeq!: number;
  @Column('numeric', { transformer, nullable: true }) worstUsd!: number | null;
  @Column('numeric', { transformer, nullable: true }) costUsd!: number | null;
  @Column('bigint', { transformer, nullable: true }) inputTokens!: number | null;
  @Column('bigint', { transformer, nullable: true }) outputTokens!: number | null;
  @Column('timestamptz', { nullable: true }) startedAt!: Date | null;
  @Column('timestamptz', { nullable: true }) endedAt!: Date | null;
}

@Entity('run_events')
export class StoredEvent {
  @PrimaryColumn('uuid') runId!: string;
  @PrimaryColumn('integer') seq!: number;
  @Column('json') event!: RunEvent;
  @Column('timestamptz') at!: Date;
}
