import { Column, CreateDateColumn, Entity, PrimaryGeneratedColumn } from 'typeorm';

/** Memory is a list that runs append to, so that two of them writing at once lose nothing. */
@Entity('memory_notes')
export class MemoryNote {
  @PrimaryGeneratedColumn('identity', { type: 'bigint', generatedIdentity: 'ALWAYS' }) id!: string;
  @Column('uuid') definitionId!: string;
  @Column('text') key!: string;
  @Column('json') text!: string;
  /** Null when a person wrote it. */
  @Column('uuid', { nullable: true }) runId!: string | null;
  @CreateDateColumn({ type: 'timestamptz' }) createdAt!: Date;
}
