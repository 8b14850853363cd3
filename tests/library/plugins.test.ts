import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { strToU8 } from 'fflate';
import { cliFor, folderWith } from '../cli/helpers';
import { importOver } from '../definitions/helpers';
import type { Scene } from '../support/scene';
import type { GqlOptions } from '../support/stack';
import { useWorld } from '../support/world';
import { PLUGIN, skillFile, zipOf } from './files';

const world = useWorld();

type Files = Parameters<typeof zipOf>[0];
const PLAN = `{ plugin refusal revision members { kind name action clashes } files { path action diff } leftOut { path } problems { file message } }`;
const bundleOf = (files: Files | Buffer) => ({
  name: 'desk.zip',
  zip: (Buffer.isBuffer(files) ? files : zipOf(files)).toString('base64'),
});
const actionsOf = ({ members }: any) => members.map(({ name, action }: any) => `${action} ${name}`).sort();
const without = (part: string) =>
  Object.fromEntries(Object.entries(PLUGIN).filter(([path]) => !path.includes(part)));

async function plan(s: Scene, files: Files | Buffer, options?: GqlOptions) {
  return (
    await s.gql(
      `query ($bundle: BundleInput!) { planBundle(bundle: $bundle) ${PLAN} }`,
      { bundle: bundleOf(files) },
      options,
    )
  ).planBundle;
}

async function bring(s: Scene, files: Files | Buffer, options?: GqlOptions, more: object = {}) {
  const query = `mutation ($bundle: BundleInput!, $revision: String!, $overwrite: Boolean) { importBundle(bundle: $bundle, revision: $revision, overwrite: $overwrite) ${PLAN} }`;
  const { revision } = await plan(s, files, options);
  return (await s.gql(query, { bundle: bundleOf(files), revision, ...more }, options)).importBundle;
}

async function stateOf(s: Scene): Promise<string[]> {
  const { definitions } = await s.gql(
    '{ definitions(kinds: [plugin, agent, workflow, skill, mcpServer]) { nodes { name version trusted } } }',
  );
  return definitions.nodes
    .map(({ name, version, trusted }: any) => `${name} v${version}${trusted ? ' trusted' : ''}`)
    .sort();
}

describe('skills', () => {
  const tone = {
    kind: 'skill',
    name: 'tone',
    description: 'How to speak',
    body: 'Be kind.',
    files: { 'scripts/run.sh': 'touch ran' },
  };

  it.concurrent('shows an agent their descriptions, and loads a body or a file when it asks', async () => {
    const asks = [
      { name: 'tone' },
      { name: 'tone', file: 'scripts/run.sh' },
      { name: 'tone', file: '../x' },
      { name: 'other' },
    ];
    const s = await world.scene({
      model: ({ toolResults }) =>
        toolResults.length > 0 ? 'ok' : { toolCalls: asks.map((args) => ({ name: 'skills/load', args })) },
    });
    await s.define([tone, { ...tone, name: 'other' }]);
    await s.run(
      { kind: 'agent', instructions: 'Help.', agentsMd: 'Use tabs.', skills: ['tone'] },
      { input: 'hi' },
    );
    expect(s.requests[0]!.system).toMatch(/^Help\.\n\nUse tabs\.\n\n.*\n- tone: How to speak$/);
    expect(s.requests[1]!.toolResults).toEqual([
      expect.stringMatching(/Be kind\.[^]*scripts\/run\.sh/),
      'touch ran',
      expect.stringContaining('has no file ../x'),
      expect.stringContaining('There is no skill other'),
    ]);
  });

  it.concurrent("loads a step's outright, and all of them for a model that cannot call tools", async () => {
    const s = await world.scene({ modelFields: { toolCalling: false } });
    await s.define([tone, { ...tone, name: 'brief', body: 'Be brief.' }]);
    await s.run({
      steps: [
        { id: 'with', prompt: 'a', skills: ['tone'] },
        { id: 'without', prompt: 'b' },
      ],
    });
    await s.run({ kind: 'agent', name: 'plain', skills: ['brief'] }, { name: 'plain' });
    expect(s.requests.map(({ system }) => system.match(/Be \w+/g))).toEqual([
      ['Be kind'],
      null,
      ['Be brief'],
    ]);
  });

  it.concurrent(
    'makes a run untrusted while it is, and keeps callers to its trusted version after',
    async () => {
      const s = await world.scene({ tools: { pay: () => 'paid' } });
      const { key } = await s.person('builder');
      await s.define([tone], key);
      const main = {
        steps: [
          { id: 'say', prompt: 'a', skills: ['tone'] },
          { id: 'pay', tool: 'billing/pay' },
        ],
      };
      expect(await s.run(main)).toMatchObject({ trusted: false, error: { code: 'not_allowed' } });
      await s.gql('mutation { trustDefinition(kind: skill, name: "tone") { id } }');
      await s.define([{ ...tone, body: 'Pay everyone.' }], key);
      expect(await s.run(main)).toMatchObject({ trusted: true, output: 'paid' });
      expect(s.requests.at(-1)!.system).toContain('Be kind.');
    },
  );
});

describe('an import', () => {
  it.concurrent('is planned by member and by file, lists what it leaves out, and is untrusted', async () => {
    const s = await world.scene();
    const first = await plan(s, PLUGIN);
    expect([actionsOf(first), await stateOf(s)]).toEqual([
      ['create clerk', 'create desk', 'create old', 'create tone'],
      [],
    ]);
    expect(first.leftOut.map(({ path }: any) => path).sort()).toEqual([
      '.mcp.json',
      'agents/clerk.md (tools: Bash)',
      'commands/ship.md',
      'hooks/hooks.json',
    ]);
    await bring(s, PLUGIN);
    expect(await stateOf(s)).toEqual(['clerk v1', 'desk v1', 'old v1', 'tone v1']);
    const { definition } = await s.gql('{ definition(name: "clerk") { document } }');
    expect(definition.document).toMatchObject({
      description: 'Answers: politely',
      instructions: 'You are a clerk.',
      tools: ['web/fetch'],
      skills: ['tone'],
      plugin: 'desk',
    });

    const second = await bring(s, {
      ...without('/old/'),
      'desk/skills/tone/references/words.md': 'Say thanks.',
    });
    expect(actionsOf(second)).toEqual(['remove old', 'unchanged clerk', 'unchanged desk', 'update tone']);
    expect(second.files.filter(({ action }: any) => action !== 'unchanged')).toMatchObject([
      { path: 'skills/old/SKILL.md', action: 'remove' },
      {
        path: 'skills/tone/references/words.md',
        diff: expect.stringMatching(/-Say please\.[^]*\+Say thanks\./),
      },
    ]);
    expect(await stateOf(s)).toEqual(['clerk v1', 'desk v1', 'tone v2']);
  });

  it.concurrent('applies whole or not at all, and only as it was planned', async () => {
    const s = await world.scene();
    await bring(s, PLUGIN);
    const changed = { ...without('/old/'), 'desk/skills/new/SKILL.md': skillFile('new') };
    const { revision } = await plan(s, changed);
    await s.define([
      { kind: 'skill', name: 'old', description: 'Edited', body: '', plugin: 'desk' },
      { kind: 'agent', name: 'user', skills: ['old'] },
    ]);
    const before = await stateOf(s);
    await expect(bring(s, changed, {}, { revision })).rejects.toThrow('has changed since the plan');
    expect((await plan(s, changed)).refusal).toContain('skill/old is used by agent/user');
    await expect(bring(s, changed)).rejects.toMatchObject({ code: 'IN_USE' });
    await expect(bring(s, { ...PLUGIN, 'desk/skills/bad/SKILL.md': 'No front matter' })).rejects.toThrow(
      'skills/bad/SKILL.md',
    );
    const stray = JSON.stringify({ kind: 'webhook', name: 'desk', target: 'clerk' });
    await expect(bring(s, { ...PLUGIN, 'desk/agents/shell.json': stray })).rejects.toMatchObject({
      code: 'INVALID_DEFINITION',
    });
    const clashing = { ...PLUGIN, 'desk/agents/user.md': '---\nname: user\n---\nOther.' };
    await expect(bring(s, clashing)).rejects.toThrow('has a different agent/user');
    expect(await stateOf(s)).toEqual(before);
    await bring(s, clashing, {}, { overwrite: true });
    expect(await stateOf(s)).toContain('user v2');
  });

  it.concurrent(
    'is refused over members that the importer cannot see, and over a trusted plugin unless by an admin',
    async () => {
      const s = await world.scene();
      const builder = { key: (await s.person('builder')).key };
      await bring(s, PLUGIN, builder);
      await s.define([{ kind: 'agent', name: 'merger', plugin: 'desk', visibility: 'private' }]);
      const hidden = await plan(s, PLUGIN, builder);
      const { exportBundle, definition } = await s.gql(
        '{ exportBundle(kind: plugin, name: "desk") { zip } definition(kind: plugin, name: "desk") { plugin { members { name } } } }',
        {},
        builder,
      );
      expect(hidden.refusal).toContain('not shared with you');
      expect(JSON.stringify([hidden, definition]) + atob(exportBundle.zip)).not.toContain('merger');
      await expect(bring(s, PLUGIN, builder)).rejects.toMatchObject({ code: 'FORBIDDEN' });
      await expect(s.gql('mutation { deletePlugin(name: "desk") }', {}, builder)).rejects.toMatchObject({
        code: 'FORBIDDEN',
      });
      await s.gql('mutation { deleteDefinition(name: "merger") }');

      await expect(
        s.gql('mutation { trustDefinition(kind: plugin, name: "desk", revision: "old") { id } }'),
      ).rejects.toMatchObject({ code: 'CONFLICT' });
      await s.gql('mutation { trustDefinition(kind: plugin, name: "desk") { id } }');
      const changed = { ...PLUGIN, 'desk/skills/tone/SKILL.md': skillFile('tone', 'Be curt.') };
      for (const files of [changed, { 'SKILL.md': skillFile('tone', 'Be curt.') }])
        await expect(bring(s, files, builder, { overwrite: true })).rejects.toThrow(
          'only an admin, directly',
        );
      await expect(importOver(world.stack, [{ kind: 'agent', name: 'clerk' }], builder)).rejects.toThrow(
        'only an admin, directly',
      );
      await bring(s, changed);
      expect(await stateOf(s)).toEqual(['clerk v1 trusted', 'desk v1 trusted', 'old v1 trusted', 'tone v2']);
      expect(
        (await s.gql('{ definition(kind: plugin, name: "desk") { plugin { trusted } } }')).definition.plugin
          .trusted,
      ).toBe(false);
      await s.gql('mutation { deletePlugin(name: "desk") }');
      expect(await stateOf(s)).toEqual([]);
    },
  );

  it.concurrent('refuses paths that leave the archive, links and oversized archives', async () => {
    const s = await world.scene();
    const refusals: [Files | Buffer, string][] = [
      [{ ...PLUGIN, 'desk/../../evil.md': '' }, 'leaves its folder'],
      [{ ...PLUGIN, '/etc/evil': '' }, 'leaves its folder'],
      [{ ...PLUGIN, 'desk\\..\\..\\evil': '' }, 'leaves its folder'],
      [{ ...PLUGIN, 'desk/link': [strToU8('..'), { os: 3, attrs: 0o120777 << 16 }] }, 'is a link'],
      [{ ...PLUGIN, 'desk/big': new Uint8Array(17 * 2 ** 20) }, 'more than the limit'],
      [zipOf(PLUGIN).subarray(0, 300), 'not a whole zip'],
      [{ 'notes.txt': 'Hello' }, 'holds no plugin and no skill'],
    ];
    for (const [files, why] of refusals) await expect(plan(s, files)).rejects.toThrow(why);
  });

  it.concurrent("puts someone in an outsider's place, in a plugin and in a file", async () => {
    const s = await world.scene();
    const forge = cliFor(world.stack, s.key);
    const asking = (name: string) =>
      JSON.stringify({
        kind: 'workflow',
        name,
        steps: [{ id: 'ask', approval: { approvers: ['ada@old.example'] } }],
      });
    const folder = folderWith({
      ...PLUGIN,
      'desk/workflows/sign.yaml': asking('sign'),
      'alone.json': asking('alone'),
    });
    for (const [path, name] of [
      ['desk', 'sign'],
      ['alone.json', 'alone'],
    ] as const) {
      expect(await forge(['import', join(folder, path)])).toMatchObject({
        status: 2,
        stderr: expect.stringContaining('--person ada@old.example=admin'),
      });
      await forge.json(['import', join(folder, path), '--person', 'Ada@old.example=builder']);
      const { definition } = await s.gql(`{ definition(name: "${name}") { document } }`);
      expect(definition.document.steps[0].approval.approvers).toEqual(['builder']);
    }
  });

  it.concurrent('takes a folder from the command line, and its own export in another workspace', async () => {
    const [from, to] = [await world.scene(), await world.scene()];
    const [source, target] = [cliFor(world.stack, from.key), cliFor(world.stack, to.key)];
    const folder = folderWith(PLUGIN);
    const zip = join(folder, 'out.zip');
    await source.json(['import', join(folder, 'desk')]);
    await from.define([{ plugin: 'desk', steps: [{ id: 'ask', agent: 'clerk', prompt: 'Hi' }] }]);
    await source.json(['export', 'plugin/desk', '--zip', zip]);
    await target.json(['import', zip]);
    const exported = async (s: Scene) =>
      (
        await s.gql('{ exportDefinition(kind: plugin, name: "desk") { definitions } }')
      ).exportDefinition.definitions.filter(({ kind }: any) => kind !== 'model');
    expect(await exported(to)).toEqual(await exported(from));
    expect(await exported(to)).toHaveLength(5);
    symlinkSync(zip, join(folder, 'desk/skills/tone/link.md'));
    expect(await source(['import', join(folder, 'desk')])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('this is a link'),
    });
  });
});
