import {
  canReadWhole,
  type Definition,
  DEFINITION_KINDS,
  ForgeError,
  type Reference,
  offersTools,
  referencesOf,
  toYaml,
} from '@forge/domain';
import type { Context } from '../platform/platform';
import { Catalogue, keyOf } from './catalogue';
import { type DefinitionName, getDefinition, labelOf } from './find';
import { canSeeDefinition } from './visibility';

type Name = Pick<Reference, 'namespace' | 'name' | 'optional'>;

interface DefinitionExport {
  definitions: Definition[];
  yaml: string;
  /** What they refer to that is not in the export: secrets, groups, configs, and whatever the actor may not read. */
  requires: { kind: string; name: string }[];
}

/** The latest version of a definition, and of all that it refers to, directly or not. A plugin comes with its members. */
export async function exportDefinition(ctx: Context, input: DefinitionName): Promise<DefinitionExport> {
  const { actor } = ctx;
  const root = await getDefinition(ctx, input);
  if (!canReadWhole(actor.role, root.kind)) {
    throw new ForgeError(
      'FORBIDDEN',
      `Only an admin can export ${labelOf(root)}, as it holds connection details.`,
    );
  }
  const catalogue = await Catalogue.open(ctx.db.manager, actor.workspaceId);
  const found: Definition[] = [];
  const requires: DefinitionExport['requires'] = [];
  // Rows come in no fixed order, and the same plugin must give the same file. The list is reversed below.
  const members = catalogue.rows
    .filter((row) => row.pluginId === root.id && canSeeDefinition(actor, row))
    .sort((a, b) => b.name.localeCompare(a.name, 'en'));
  const seen = new Set([root, ...members].map(keyOf));
  for (let level: Name[] = [root, ...members]; level.length > 0;) {
    await catalogue.load(level);
    const documents = level.flatMap((name) => {
      const row = catalogue.row(name);
      // Who is in a group, and what a config holds, is for each workspace to say.
      const isLocal = (row?.kind === 'group' || row?.kind === 'config') && row.id !== root.id;
      const readable = row && !isLocal && canSeeDefinition(actor, row) && canReadWhole(actor.role, row.kind);
      const kind = row && offersTools(row.kind) ? row.kind : name.namespace;
      if (!readable && (row || !name.optional)) requires.push({ kind, name: name.name });
      return (readable && catalogue.document(row)) || [];
    });
    found.push(...documents);
    level = documents.flatMap(referencesOf).filter((name) => !seen.has(keyOf(name)) && seen.add(keyOf(name)));
  }
  const rank = ({ kind }: Definition): number => DEFINITION_KINDS.indexOf(kind);
  const definitions = found.reverse().sort((a, b) => rank(a) - rank(b));
  const note = requires.length > 0 ? `# Also needs: ${requires.map(labelOf).join(', ')}\n` : '';
  return { definitions, yaml: note + toYaml(definitions), requires };
}
