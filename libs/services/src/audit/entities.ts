import { Column, CreateDateColumn, Entity, PrimaryGeneratedColumn } from 'typeorm';

/** Names are copied in, so that an entry still reads well when its actor or subject is gone. */
@Entity('audit_entries')
export class AuditEntry {
  @PrimaryGeneratedColumn('uuid') id!: string;
  @Column('uuid') workspaceId!: string;
  /** Null when Forge itself acted. */
  @Column('uuid', { nullable: true }) actorId!: string | null;
  @Column('text') actorName!: string;
  @Column('uuid', { nullable: true }) apiKeyId!: string | null;
  @Column('text') action!: string;
  @Column('text') subjectType!: string;
  @Column('text') subjectId!: string;
  @Column('text') subjectName!: string;
  @Column('json', { nullable: true }) details!: object | null;
  @CreateDateColumn({ type: 'timestamptz' }) createdAt!: Date;
}
