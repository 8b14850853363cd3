import type { Located, Problem, ReadResult, SourceFile } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import type { Posted } from '../platform/outbox';
import type { Actor, Context, Platform } from '../platform/platform';
import { Registry } from '../platform/registry';
import type { Catalogue } from './catalogue';
import type { Change, WriteMode } from './change';
import type { Members } from './checks';
import type { StoredDefinition } from './entities';

/** Changes that are being planned. Nothing has been written. */
export interface Planning {
  manager: EntityManager;
  ctx: Context;
  mode: WriteMode;
  catalogue: Catalogue;
  changes: ReadonlyMap<Located, Change>;
  members: Members;
  /** They are saved as drafts, so what they refer to is taken at its draft too. */
  draft: boolean;
}

export interface Writing {
  manager: EntityManager;
  ctx: Context;
  /** A new definition gets its `row` as it is written. */
  writes: Change[];
  mode: WriteMode;
}

export type AfterWrite = () => Promise<Posted[] | void>;

/** What a feature does about definitions, in the transaction that changes them. It is called for every kind. */
export interface DefinitionHandler {
  /** Fills in what the files only point at, such as one of the `attached` files. It runs before the transaction, and not for an import. */
  complete?(ctx: Context, read: ReadResult, attached: SourceFile[]): Promise<ReadResult>;
  check?(planning: Planning): Promise<Problem[]>;
  /** Its `check` is about what puts a definition to use, which no draft touches. So for a draft it only warns. */
  guardsLiveUse?: true;
  /** As `check`, for what another person could write and the actor may not. */
  refuse?(planning: Planning): Promise<Problem[]>;
  /** Called before the versions are written, and not for drafts. What it returns is called after. */
  onWrite?(writing: Writing): AfterWrite | Promise<AfterWrite>;
  /** Called once a change to any of the workspace's definitions or drafts has committed. A crash can skip it. */
  afterChange?(platform: Platform, workspaceId: string): Promise<void>;
  /** It may throw, to refuse. */
  onDelete?(manager: EntityManager, row: StoredDefinition, actor: Actor): Promise<Posted[] | void>;
}

export const definitionHandlers = new Registry<DefinitionHandler[]>('handlers of definitions');

/** Reads the files of an import, which may be another product's. */
export const importReader = new Registry<(ctx: Context, files: SourceFile[]) => Promise<ReadResult>>(
  'reader of imports',
);
