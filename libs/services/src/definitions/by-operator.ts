import type { Definition, McpServerDefinition, ProviderDefinition } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { runSql } from '../platform/sql';
import { loadDocuments } from './documents';

/** Whether the operator saved the first version that has an address. So they lift no rule by changing something else. */
export async function wasGivenByOperator(
  manager: EntityManager,
  definitionId: string,
  hasAddress: (version: Definition) => boolean,
): Promise<boolean> {
  const versions = await runSql<{ id: string; byOperator: boolean }>(
    manager,
    'SELECT id, by_operator AS "byOperator" FROM definition_versions WHERE definition_id = $1 ORDER BY version',
    [definitionId],
  );
  const documents = await loadDocuments(
    manager,
    versions.map(({ id }) => id),
  );
  return versions.find(({ id }) => hasAddress(documents.get(id) as Definition))?.byOperator ?? false;
}

/** No later version changes the answer, and every call asks. */
const known = new WeakMap<Definition, boolean>();

export async function hasOperatorsUrl(
  manager: EntityManager,
  definitionId: string,
  version: McpServerDefinition | ProviderDefinition,
): Promise<boolean> {
  const answer =
    known.get(version) ??
    (await wasGivenByOperator(manager, definitionId, (each) => 'url' in each && each.url === version.url));
  known.set(version, answer);
  return answer;
}
