import type { AgentDefinition, ModelDefinition, Role } from '@forge/domain';
import { Column, CreateDateColumn, Entity, PrimaryColumn } from 'typeorm';

export const GENERATION_STAGES = [
  'queued',
  'gathering',
  'drafting',
  'repairing',
  'succeeded',
  'failed',
  'cancelled',
] as const;
export type GenerationStage = (typeof GENERATION_STAGES)[number];

/** What the model is told. Fixed before the first draft. */
export interface GenerationBrief {
  prompt: string;
  /** The model that the new agent will name, if any. */
  model?: string;
  /** Those that the conversation used. */
  tools: string[];
}

export interface GenerationRound {
  reply: string;
  /** Why the draft was sent back. Empty for the one that was accepted. */
  problems: string[];
  costUsd: number | null;
}

/** An agent being drafted by a model, for one person to review. It saves nothing. */
@Entity('generations')
export class Generation {
  @PrimaryColumn('uuid') id!: string;
  @Column('uuid') workspaceId!: string;
  @Column('uuid') userId!: string;
  @Column('text') role!: Role;
  /** What the agent should do, or guidance about the conversation. */
  @Column('json') description!: string;
  @Column('uuid', { nullable: true }) conversationId!: string | null;
  @Column('json') model!: ModelDefinition;
  @Column('text') stage!: GenerationStage;
  @Column('json', { nullable: true }) brief!: GenerationBrief | null;
  @Column('json') rounds!: GenerationRound[];
  /** The draft that is being written. */
  @Column('json', { nullable: true }) partial!: string | null;
  @Column('json', { nullable: true }) draft!: AgentDefinition | null;
  @Column('json', { nullable: true }) error!: string | null;
  @CreateDateColumn({ type: 'timestamptz' }) createdAt!: Date;
  @Column('timestamptz', { nullable: true }) endedAt!: Date | null;
}
