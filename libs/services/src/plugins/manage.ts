import { writeZip } from '@forge/clients';
import { bundleFiles, ForgeError, type Member } from '@forge/domain';
import { In } from 'typeorm';
import { requireRole } from '../access/actors';
import { changeDefinitions } from '../definitions/changing';
import { deleteWithin } from '../definitions/delete';
import type { StoredDefinition } from '../definitions/entities';
import { type DefinitionName, findDefinition, getDefinition, queryDefinitions } from '../definitions/find';
import { latestOf } from '../definitions/latest';
import { membersOf, revisionOf } from '../definitions/plugin-members';
import { canSeeDefinition } from '../definitions/visibility';
import type { Context } from '../platform/platform';

interface Plugin {
  /** The plugin's own. */
  id: string;
  /** Those that the actor can see. */
  members: StoredDefinition[];
  /** The latest versions of the plugin and of those members all are. */
  trusted: boolean;
  revision: string;
}

/** For plugins that the actor has been found to see. */
export async function describePlugins(
  { db, actor }: Context,
  plugins: readonly StoredDefinition[],
): Promise<Plugin[]> {
  const all = await queryDefinitions(db.manager, actor)
    .andWhere({ pluginId: In(plugins.map(({ id }) => id)) })
    .orderBy('d.kind')
    .addOrderBy('d.name')
    .getMany();
  return plugins.map((plugin) => {
    const members = all.filter(({ pluginId }) => pluginId === plugin.id);
    const rows = [plugin, ...members];
    return {
      id: plugin.id,
      members,
      trusted: rows.every((row) => row.trustedVersion === row.latestVersion),
      revision: revisionOf(rows),
    };
  });
}

/** A plugin with the members that the actor can see, or one skill, as a zip that `importBundle` takes. */
export async function exportBundle(
  ctx: Context,
  input: DefinitionName,
): Promise<{ fileName: string; zip: string }> {
  const { manager } = ctx.db;
  const row = await getDefinition(ctx, input);
  if (row.kind !== 'plugin' && row.kind !== 'skill')
    throw new ForgeError('BAD_INPUT', 'Only a plugin or a skill is exported as a zip.');
  const rows =
    row.kind === 'skill'
      ? [row]
      : (await membersOf(manager, row)).filter((each) => canSeeDefinition(ctx.actor, each));
  const members = await Promise.all(rows.map((each) => latestOf<Member['kind']>(manager, each)));
  const plugin = row.kind === 'plugin' ? await latestOf<'plugin'>(manager, row) : undefined;
  // Each unpacks into one folder of its name.
  const files = [...bundleFiles(plugin, members)].map(
    ([path, text]) => [plugin ? `${row.name}/${path}` : path.slice('skills/'.length), text] as const,
  );
  return { fileName: `${row.name}.zip`, zip: writeZip(new Map(files)).toString('base64') };
}

/** With its members, or not at all. */
export async function deletePlugin(ctx: Context, name: string): Promise<void> {
  const { actor } = ctx;
  requireRole(actor, 'builder');
  await changeDefinitions(ctx, async (manager) => {
    const plugin = await findDefinition(ctx, 'plugin', name, manager);
    const members = await membersOf(manager, plugin);
    if (!members.every((member) => canSeeDefinition(actor, member)))
      throw new ForgeError('FORBIDDEN', 'Nothing was deleted: it has members that are not shared with you.');
    return { posted: await deleteWithin(manager, actor, [...members, plugin]) };
  });
}
