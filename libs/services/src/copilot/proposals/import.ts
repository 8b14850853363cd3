import { ForgeError, pathOfDefinition } from '@forge/domain';
import { z } from 'zod';
import { labelOf } from '../../definitions/find';
import { isError } from '../../definitions/plan';
import { importBundle, planBundle } from '../../plugins/import';
import { TRUSTED_PLUGIN } from '../../plugins/plan';
import { invalid } from './definition';
import { defineProposal, noteIf } from './proposal';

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
    } = await planBundle(ctx, bundle);
    if (refusal === TRUSTED_PLUGIN) throw new ForgeError('FORBIDDEN', refusal);
    if (problems.some(isError)) throw invalid(problems);
    if (name === null) throw new ForgeError('BAD_INPUT', 'A plugin needs a .claude-plugin/plugin.json.');
    const clashes = members.filter((member) => member.clashes).map(labelOf);
    return {
      review: {
        summary: `Import the plugin ${name}`,
        import: { members, files, leftOut },
        notes: noteIf(
          clashes.length > 0,
          'attention',
          `It overwrites what is outside the plugin: ${clashes.join(', ')}.`,
        ),
      },
      ...{ basis: revision, refusal: refusal ?? undefined },
      async carryOut(joined) {
        await importBundle(joined, { bundle, revision, overwrite: true });
        const plugin = { kind: 'plugin', name } as const;
        return { type: 'saved', verb: 'Imported', ...plugin, version: null, path: pathOfDefinition(plugin) };
      },
    };
  },
});
