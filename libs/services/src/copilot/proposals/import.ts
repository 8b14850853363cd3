import { ForgeError, isError, pathOfDefinition } from '@forge/domain';
import { z } from 'zod';
import type { StoredDefinition } from '../../definitions/entities';
import { labelOf, queryDefinitions } from '../../definitions/find';
import type { Context } from '../../platform/platform';
import { importBundle, planBundle } from '../../plugins/import';
import { type BundlePlan, HIDDEN_MEMBERS } from '../../plugins/plan';
import { noteReading } from '../../tools/readings';
import { invalid } from './definition';
import { defineProposal, noteIf, trustNote } from './proposal';

async function savedAmong(
  { db, actor }: Context,
  members: BundlePlan['members'],
): Promise<StoredDefinition[]> {
  return queryDefinitions(db.manager, actor)
    .andWhere(`d.kind || '/' || d.name = ANY(:labels)`, { labels: members.map(labelOf) })
    .getMany();
}

export const importPlugin = defineProposal({
  description:
    'Proposes to import a plugin whole, from its files: .claude-plugin/plugin.json, agents/NAME.yaml, ' +
    'workflows/NAME.yaml and skills/NAME/SKILL.md. A member of the saved plugin that the files lack is removed.',
  args: z.strictObject({
    name: z.string().max(64).describe("The plugin's"),
    files: z.array(z.strictObject({ path: z.string(), content: z.string() })).min(1),
  }),

  async propose(ctx, args) {
    const bundle = {
      name: args.name,
      files: args.files.map(({ path, content }) => ({
        path,
        content: Buffer.from(content).toString('base64'),
      })),
    };
    const {
      plugin: name,
      members,
      files,
      leftOut,
      problems,
      refusal,
      revision,
    } = await planBundle(ctx, { bundle });
    // Hidden members are the one refusal that the model can do nothing about, and that the person should hear of.
    if (refusal && refusal !== HIDDEN_MEMBERS) throw new ForgeError('FORBIDDEN', refusal);
    if (problems.some(isError)) throw invalid(problems);
    if (name === null) throw new ForgeError('BAD_INPUT', 'A plugin needs a .claude-plugin/plugin.json.');
    const subjects = await savedAmong(ctx, members);
    const updated = new Set(members.filter(({ action }) => action === 'update').map(labelOf));
    const clashes = members.filter((member) => member.clashes).map(labelOf);
    return {
      review: {
        summary: `Import the plugin ${name}`,
        import: { members, files, leftOut },
        notes: [
          ...subjects.filter((row) => updated.has(labelOf(row))).flatMap(trustNote),
          ...noteIf(
            clashes.length > 0,
            'attention',
            `It overwrites what is outside the plugin: ${clashes.join(', ')}.`,
          ),
        ],
      },
      basis: revision,
      subjects,
      refusal: refusal ?? undefined,
      async carryOut(joined) {
        await importBundle(joined, { bundle, revision, overwrite: true });
        for (const row of await savedAmong(joined, members)) await noteReading(joined, row);
        const plugin = { kind: 'plugin', name } as const;
        return { type: 'saved', verb: 'Imported', ...plugin, version: null, path: pathOfDefinition(plugin) };
      },
    };
  },
});
