import { type Definition, type DefinitionKind, namespaceOf, type Reference } from '@forge/domain';
import { type EntityManager, IsNull } from 'typeorm';
import { runSql } from '../platform/sql';
import { StoredDefinition } from './entities';

export type Name = Pick<Reference, 'namespace' | 'name'>;

/** One that is still being typed may have no name yet. */
export function nameOf({ kind, name = '' }: { kind: DefinitionKind; name?: string }): Name {
  return { namespace: namespaceOf(kind), name };
}

export function keyOf({ namespace, name }: Name): string {
  return `${namespace}/${name}`;
}

interface OpenDraft {
  version: number;
  baseVersion: number;
  trusted: boolean;
  authorId: string;
  author: string;
  document: Definition;
}

interface Loaded {
  document: Definition | null;
  draft: OpenDraft | null;
  /** Drafts take numbers too. */
  highestVersion: number;
}

/** Every definition of a workspace that is not deleted, whoever may see it. Its user applies visibility. */
export class Catalogue {
  /** Those that are published. */
  readonly rows: StoredDefinition[];
  private readonly byName: Map<string, StoredDefinition>;
  private readonly loaded = new Map<string, Loaded>();

  private constructor(
    private readonly manager: EntityManager,
    /** With those that are only drafts. */
    readonly holders: StoredDefinition[],
  ) {
    this.rows = holders.filter(({ latestVersion }) => latestVersion > 0);
    this.byName = new Map(holders.map((row) => [keyOf(row), row]));
  }

  static async open(manager: EntityManager, workspaceId: string): Promise<Catalogue> {
    return new Catalogue(
      manager,
      await manager.findBy(StoredDefinition, { workspaceId, deletedAt: IsNull() }),
    );
  }

  row(name: Name): StoredDefinition | undefined {
    const row = this.holder(name);
    return row?.latestVersion ? row : undefined;
  }

  /** What has the name, if only as a draft. */
  holder(name: Name): StoredDefinition | undefined {
    return this.byName.get(keyOf(name));
  }

  /** The latest version, if it has been loaded. */
  document(row: StoredDefinition): Definition | undefined {
    return this.loaded.get(row.id)?.document ?? undefined;
  }

  /** If it has one, and has been loaded. */
  draft(row: StoredDefinition): OpenDraft | undefined {
    return this.loaded.get(row.id)?.draft ?? undefined;
  }

  /** Of one that has been loaded, or of something new. */
  nextVersion(row: StoredDefinition | undefined): number {
    return ((row && this.loaded.get(row.id)?.highestVersion) ?? 0) + 1;
  }

  async load(names: Name[]): Promise<void> {
    const rows = [...new Set(names.flatMap((name) => this.holder(name) ?? []))];
    const found = await runSql<Loaded & { id: string }>(
      this.manager,
      `SELECT d.id,
         (SELECT document FROM definition_versions WHERE (definition_id, version) = (d.id, d.latest)) AS document,
         (SELECT max(version) FROM definition_versions WHERE definition_id = d.id) AS "highestVersion",
         (SELECT json_build_object('version', version, 'baseVersion', base_version, 'trusted', trusted,
            'authorId', author_id, 'author', u.name, 'document', document)
          FROM definition_versions JOIN users u ON u.id = author_id WHERE (definition_id, version) = (d.id, d.draft)) AS draft
       FROM unnest($1::uuid[], $2::int[], $3::int[]) d(id, latest, draft)`,
      [rows.map((row) => row.id), rows.map((row) => row.latestVersion), rows.map((row) => row.draftVersion)],
    );
    for (const { id, ...loaded } of found) this.loaded.set(id, loaded);
  }
}
