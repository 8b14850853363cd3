import type { ErrorCode, FiringStatus } from '@forge/domain';
import { Column, CreateDateColumn, Entity, PrimaryGeneratedColumn } from 'typeorm';

/** What became of one slot of a schedule. */
@Entity('schedule_firings')
export class Firing {
  @PrimaryGeneratedColumn('uuid') id!: string;
  @Column('uuid') triggerId!: string;
  @Column('timestamptz') dueAt!: Date;
  /** Someone chose "run now". */
  @Column('boolean') manual!: boolean;
  @Column('text') status!: FiringStatus;
  @Column('json', { nullable: true }) reason!: string | null;
  @Column('uuid', { nullable: true }) runId!: string | null;
  @CreateDateColumn({ type: 'timestamptz' }) createdAt!: Date;
}

export const DELIVERY_OUTCOMES = ['accepted', 'duplicate', 'filtered', 'refused'] as const;
export type DeliveryOutcome = (typeof DELIVERY_OUTCOMES)[number];

/** One request to a webhook. Its body is kept only as the input of its run. */
@Entity('webhook_deliveries')
export class Delivery {
  @PrimaryGeneratedColumn('uuid') id!: string;
  @Column('uuid') triggerId!: string;
  @Column('text') outcome!: DeliveryOutcome;
  @Column('text', { nullable: true }) code!: ErrorCode | null;
  @Column('json', { nullable: true }) reason!: string | null;
  @Column('uuid', { nullable: true }) runId!: string | null;
  /** Null if it was refused unread. */
  @Column('integer', { nullable: true }) bytes!: number | null;
  @CreateDateColumn({ type: 'timestamptz' }) createdAt!: Date;
}
