import type { GoldenGenerationStatus, GoldenStatus, ModelDefinition } from '@forge/domain';
import { Column, CreateDateColumn, Entity, PrimaryColumn } from 'typeorm';

@Entity('golden_generations')
export class GoldenGeneration {
  /** Also its shared cap's. */
  @PrimaryColumn('uuid') id!: string;
  @Column('uuid') collectionId!: string;
  @Column('uuid') actorId!: string;
  @Column('json') writer!: ModelDefinition;
  @Column('json') checker!: ModelDefinition;
  @Column('integer') wanted!: number;
  @Column('text') status!: GoldenGenerationStatus;
  /** Calls side by side no longer fit under the cap, so it makes one at a time. */
  @Column('boolean') nearCap!: boolean;
  @Column('json', { nullable: true }) error!: string | null;
  @CreateDateColumn({ type: 'timestamptz' }) createdAt!: Date;
  @Column('timestamptz', { nullable: true }) endedAt!: Date | null;
}

/** A question and its answer, with a copy of its passage for as long as the document has that. */
@Entity('golden_items')
export class GoldenItem {
  @PrimaryColumn('uuid') id!: string;
  @Column('uuid') collectionId!: string;
  @Column('uuid') generationId!: string;
  @Column('integer') number!: number;
  @Column('text') document!: string;
  @Column('integer', { nullable: true }) page!: number | null;
  @Column('text') heading!: string;
  @Column('text') passage!: string;
  @Column('text') status!: GoldenStatus;
  @Column('json', { nullable: true }) question!: string | null;
  @Column('json', { nullable: true }) answer!: string | null;
  /** The checker's, or why it was dropped. */
  @Column('json', { nullable: true }) reason!: string | null;
  @Column('boolean') edited!: boolean;
  @Column('uuid', { nullable: true }) reviewerId!: string | null;
  @CreateDateColumn({ type: 'timestamptz' }) createdAt!: Date;
}
