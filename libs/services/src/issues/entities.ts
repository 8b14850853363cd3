import type { IssueEntryKind, IssuePriority, IssueStatus } from '@forge/domain';
import { Column, CreateDateColumn, Entity, PrimaryColumn, PrimaryGeneratedColumn } from 'typeorm';

@Entity('issues')
export class Issue {
  @PrimaryColumn('uuid') id!: string;
  @Column('uuid') workspaceId!: string;
  /** In its workspace, from 1. */
  @Column('integer') number!: number;
  @Column('text') title!: string;
  @Column('text') body!: string;
  @Column('text') status!: IssueStatus;
  @Column('text') priority!: IssuePriority;
  /** A user's id or a definition's. */
  @Column('uuid', { nullable: true }) assigneeId!: string | null;
  /** The latest run of its present assignment. */
  @Column('uuid', { nullable: true }) runId!: string | null;
  @Column('uuid') authorId!: string;
  /** The agent that filed it for its author. */
  @Column('uuid', { nullable: true }) agentId!: string | null;
  /** Raised by every change to it or its activity. */
  @Column('integer') revision!: number;
  @CreateDateColumn({ type: 'timestamptz' }) createdAt!: Date;
  @Column('timestamptz') updatedAt!: Date;
}

/** One line of an issue's activity. */
@Entity('issue_entries')
export class IssueEntry {
  @PrimaryGeneratedColumn('uuid') id!: string;
  @Column('uuid') issueId!: string;
  @Column('text') kind!: IssueEntryKind;
  /** Null for the summary of a run that nobody outside reported on. */
  @Column('uuid', { nullable: true }) authorId!: string | null;
  /** The agent that acted for the author, or whose run it sums up. */
  @Column('uuid', { nullable: true }) agentId!: string | null;
  @Column('json', { nullable: true }) text!: string | null;
  /** The new status or priority, the fields that were edited, or how the run ended. */
  @Column('text', { nullable: true }) value!: string | null;
  @Column('uuid', { nullable: true }) assigneeId!: string | null;
  @Column('uuid', { nullable: true }) runId!: string | null;
  @CreateDateColumn({ type: 'timestamptz' }) createdAt!: Date;
}
