import { type Definition, type DefinitionKind, namespaceOf, type Reference } from '@forge/domain';
import { type EntityManager, IsNull } from 'typeorm';
import { runSql } from '../platform/sql';
import { StoredDefinition } from './entities';

export type Name = Pick<Reference, 'namespace' | 'name'>;

/** A draft may have no name yet. */
export function nameOf({ kind, name = '' }: { kind: DefinitionKind; name?: string }): Name {
  return { namespace: namespaceOf(kind), name };
}

export function keyOf({ namespace, name }: Name): string {
  return `${namespace}/${name}`;
}

/** Every live definition of a workspace, whoever may see it. Its user applies visibility. */
export class Catalogue {
  private readonly byName: Map<string, StoredDefinition>;
  private readonly documents = new Map<string, Definition>();

  private constructor(
    private readonly manager: EntityManager,
    readonly rows: StoredDefinition[],
  ) {
    this.byName = new Map(rows.map((row) => [keyOf(row), row]));
  }

  static async open(manager: EntityManager, workspaceId: string): Promise<Catalogue> {
    return new Catalogue(
      manager,
      await manager.findBy(StoredDefinition, { workspaceId, deletedAt: IsNull() }),
    );
  }

  row(name: Name): StoredDefinition | undefined {
    return this.byName.get(keyOf(name));
  }

  /** The latest version, if it has been loaded. */
  document(row: StoredDefinition): Definition | undefined {
    return this.documents.get(row.id);
  }

  async load(names: Name[]): Promise<void> {
    const rows = [...new Set(names.flatMap((name) => this.row(name) ?? []))];
    const versions = await runSql<{ id: string; document: Definition }>(
      this.manager,
      `SELECT definition_id AS id, document FROM definition_versions
       WHERE (definition_id, version) IN (SELECT * FROM unnest($1::uuid[], $2::int[]))`,
      [rows.map((row) => row.id), rows.map((row) => row.latestVersion)],
    );
    for (const { id, document } of versions) this.documents.set(id, document);
  }
}
