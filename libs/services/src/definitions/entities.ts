import type { Definition, DefinitionKind, Namespace } from '@forge/domain';
import { Column, CreateDateColumn, Entity, PrimaryGeneratedColumn, UpdateDateColumn } from 'typeorm';

export type Visibility = 'workspace' | 'private';

/** An agent's or a workflow's `runnableBy`. */
export interface Starters {
  /** As it is written. */
  people: string[];
  /** Of the members and service accounts among them. */
  userIds: string[];
  /** An admin set it, so its author cannot undo that. */
  byAdmin: boolean;
}

@Entity('definitions')
export class StoredDefinition {
  @PrimaryGeneratedColumn('uuid') id!: string;
  @Column('uuid') workspaceId!: string;
  @Column('text') kind!: DefinitionKind;
  @Column('text') namespace!: Namespace;
  @Column('text') name!: string;
  /** Copied from the latest version, with the description, for lists and search. */
  @Column('text', { nullable: true }) title!: string | null;
  @Column('text', { nullable: true }) description!: string | null;
  @Column('uuid') authorId!: string;
  /** The newest that is published, which is what "latest" means throughout. 0 for what is only a draft. */
  @Column('integer') latestVersion!: number;
  /** The draft that is open. What is only a draft has its title, sharing and `starters` from this version. */
  @Column('integer', { nullable: true }) draftVersion!: number | null;
  /** The newest trusted version, which runs get unless they ask for another. */
  @Column('integer', { nullable: true }) trustedVersion!: number | null;
  @Column('text') visibility!: Visibility;
  @Column('uuid', { array: true }) sharedWith!: string[];
  @Column('text', { array: true }) sharedGroups!: string[];
  /** Of its latest version, and it holds for every version. */
  @Column('json', { nullable: true }) starters!: Starters | null;
  /** Of its latest version: the plugin that it is a member of, and what it puts to use. */
  @Column('uuid', { nullable: true }) pluginId!: string | null;
  @Column('uuid', { nullable: true }) targetId!: string | null;
  @CreateDateColumn({ type: 'timestamptz' }) createdAt!: Date;
  @UpdateDateColumn({ type: 'timestamptz' }) updatedAt!: Date;
  /** The row stays, as runs are pinned to its versions; the name is free again. */
  @Column('timestamptz', { nullable: true }) deletedAt!: Date | null;
}

@Entity('definition_versions')
export class DefinitionVersion {
  @PrimaryGeneratedColumn('uuid') id!: string;
  @Column('uuid') definitionId!: string;
  @Column('integer') version!: number;
  @Column('json') document!: Definition;
  /** Only this column and the next two may change. */
  @Column('boolean') trusted!: boolean;
  /** It has never been published. */
  @Column('boolean') draft!: boolean;
  /** Of a draft: the latest version whose changes it has. Null once it is discarded. */
  @Column('integer', { nullable: true }) baseVersion!: number | null;
  /** Of a roll-back: the version of which it is a copy. */
  @Column('integer', { nullable: true }) restores!: number | null;
  @Column('uuid') authorId!: string;
  /** Its author was the operator, whose addresses are exempt from the outgoing rules. */
  @Column('boolean') byOperator!: boolean;
  @CreateDateColumn({ type: 'timestamptz' }) createdAt!: Date;
}
