import type { BulkAction, BulkState, BulkStatus, JsonObject, Role } from '@forge/domain';
import { Column, CreateDateColumn, Entity, PrimaryColumn } from 'typeorm';
import type { RetryPlan } from '../retries/retry';

@Entity('bulk_operations')
export class BulkOperation {
  @PrimaryColumn('uuid') id!: string;
  @Column('uuid') workspaceId!: string;
  @Column('text') action!: BulkAction;
  @Column('text') status!: BulkStatus;
  /** What its runs were chosen by. It is only shown, and never applied again. */
  @Column('json') filter!: JsonObject;
  @Column('boolean') currentVersion!: boolean;
  @Column('boolean') undo!: boolean;
  @Column('boolean') acceptsSideEffects!: boolean;
  @Column('boolean') asksFirst!: boolean;
  @Column('integer', { nullable: true }) perMinute!: number | null;
  @Column('uuid') actorId!: string;
  /** The highest role that it may use. */
  @Column('text') actorRole!: Role;
  @Column('uuid', { nullable: true }) apiKeyId!: string | null;
  @Column('boolean') viaForge!: boolean;
  @Column('text', { nullable: true }) whyStopped!: string | null;
  /** When its rate allows the next run. */
  @Column('timestamptz', { nullable: true }) nextAt!: Date | null;
  @CreateDateColumn({ type: 'timestamptz' }) createdAt!: Date;
  @Column('timestamptz', { nullable: true }) startedAt!: Date | null;
  @Column('timestamptz', { nullable: true }) endedAt!: Date | null;
}

/** One of the runs that an operation's preview listed. */
@Entity('bulk_runs')
export class BulkRun {
  @PrimaryColumn('uuid') operationId!: string;
  /** From 1, oldest run first. */
  @PrimaryColumn('integer') number!: number;
  @Column('uuid') runId!: string;
  @Column('text') state!: BulkState;
  @Column('json', { nullable: true }) reason!: string | null;
  /** The first of the calls that its retry could repeat. */
  @Column('json', { nullable: true }) sideEffects!: RetryPlan['sideEffects'] | null;
  /** Stands for all of those calls, as the preview found them. */
  @Column('text', { nullable: true }) basis!: string | null;
  @Column('uuid', { nullable: true }) retryId!: string | null;
}
