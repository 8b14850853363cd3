import type { DocumentStatus } from '@forge/domain';
import { Column, CreateDateColumn, Entity, PrimaryColumn } from 'typeorm';

/** A file in a collection. */
@Entity('documents')
export class StoredDocument {
  @PrimaryColumn('uuid') id!: string;
  /** What the ingestion's workflow knows it by. */
  @Column('integer') number!: number;
  @Column('uuid') collectionId!: string;
  @Column('text') name!: string;
  @Column('integer') size!: number;
  /** Only ingestion reads it. */
  @Column('bytea', { select: false }) content?: Uint8Array;
  @Column('text') digest!: string;
  /** Raised whenever it is queued again, which fences off the work on what it was before. */
  @Column('integer') revision!: number;
  /** The digest and the language that its passages were made from. */
  @Column('text', { nullable: true }) indexed!: string | null;
  @Column('text') status!: DocumentStatus;
  @Column('json', { nullable: true }) error!: string | null;
  /** What a person sees in the file and its passages lack. */
  @Column('json') unread!: string[];
  /** An earlier release read it, so the sweep has it read again. */
  @Column('boolean') outdated!: boolean;
  @Column('integer') passages!: number;
  /** Its passages up to this number have their vectors. */
  @Column('integer') embedded!: number;
  @CreateDateColumn({ type: 'timestamptz' }) createdAt!: Date;
  @Column('timestamptz') updatedAt!: Date;
}
