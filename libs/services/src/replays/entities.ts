import type { Difference, Finding, Pins, ReplayOutcome, ReplayStatus, Role } from '@forge/domain';
import { Column, CreateDateColumn, Entity, PrimaryColumn } from 'typeorm';

/** Real runs of an agent or workflow, run again on one version of it. */
@Entity('replays')
export class Replay {
  /** Also its shared cap's. */
  @PrimaryColumn('uuid') id!: string;
  @Column('uuid') workspaceId!: string;
  @Column('uuid') targetId!: string;
  /** Its target's. */
  @Column('integer') version!: number;
  /** One of the versions that it pins was a draft. */
  @Column('boolean') ofDraft!: boolean;
  @Column('json') pins!: Pins;
  @Column('uuid') actorId!: string;
  @Column('text') actorRole!: Role;
  @Column('text') status!: ReplayStatus;
  @CreateDateColumn({ type: 'timestamptz' }) createdAt!: Date;
  @Column('timestamptz', { nullable: true }) endedAt!: Date | null;
}

/** One real run in a replay. It is deleted with that run, and takes the replayed run with it. */
@Entity('replay_cases')
export class ReplayCase {
  @PrimaryColumn('uuid') replayId!: string;
  /** The newest run is 1. */
  @PrimaryColumn('integer') number!: number;
  @Column('uuid') sourceId!: string;
  @Column('uuid', { nullable: true }) runId!: string | null;
  @Column('text') outcome!: ReplayOutcome;
  @Column('json') differences!: Difference[];
  /** The differences without their values, which is all that a summary needs to read. */
  @Column('json') findings!: Finding[];
  /** All that the differences may quote. A reader must see each. */
  @Column('uuid', { array: true }) definitionIds!: string[];
  @Column('integer') repliesReused!: number;
  @Column('integer') repliesAsked!: number;
}
