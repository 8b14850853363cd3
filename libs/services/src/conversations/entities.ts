import type { CopilotSettings } from '@forge/domain';
import { Column, CreateDateColumn, Entity, PrimaryColumn } from 'typeorm';

/** Its messages are its runs: each has the person's words as its input and the reply as its output. */
@Entity('conversations')
export class Conversation {
  @PrimaryColumn('uuid') id!: string;
  @Column('uuid') workspaceId!: string;
  @Column('uuid') definitionId!: string;
  @Column('uuid') userId!: string;
  /** For a visitor's. `userId` is then whom the embed ran as when it began, and it is not theirs. */
  @Column('uuid', { nullable: true }) embedId!: string | null;
  /** A hash of the token that the visitor's browser keeps. */
  @Column('text', { nullable: true }) visitor!: string | null;
  /** When its visitor asked for a new one. */
  @Column('timestamptz', { nullable: true }) leftAt!: Date | null;
  /** The conversation with Forge in which it was had. */
  @Column('uuid', { nullable: true }) threadId!: string | null;
  /** These two are for a conversation with Forge. The versions are by definition id. */
  @Column('json', { nullable: true }) settings!: CopilotSettings | null;
  @Column({ type: 'jsonb', select: false, insert: false }) readVersions!: Record<string, number>;
  @Column('json') title!: string;
  @CreateDateColumn({ type: 'timestamptz' }) createdAt!: Date;
}
