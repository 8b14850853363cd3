import { readFileSync } from 'node:fs';
import { cliFor } from '../cli/helpers';
import { Library } from '../library/library';
import type { World } from '../support/world';
import { agent, call, embed, Forge, importOf, planned, propose, schedule } from './forge';

const parsed = (results: string[]) => results.map((text) => JSON.parse(text));

export function lookingUp(world: World): void {
  test.concurrent(
    'reads every kind with its state and its link, a run with its trace, and the format',
    async () => {
      const s = await world.scene({ model: () => 'Ten days.' });
      const library = new Library(s);
      await library.fill({ 'refunds.md': 'Refunds take five days.' });
      await s.define([
        agent('main', { instructions: 'Be brief.', knowledge: ['docs'] }),
        { kind: 'plugin', name: 'pack' },
        { kind: 'skill', name: 'tone', description: 'Tone', body: 'Be kind.', plugin: 'pack' },
        ...[embed, schedule, { kind: 'webhook', name: 'hook', target: 'main' }],
      ]);
      const evaluation = await library.evaluate({
        cases: [{ input: 'How long do refunds take?', expected: 'five' }],
      });
      const { id } = await s.ended(await s.start({ input: 'How long do refunds take?' }));
      const read = (kind: string, name: string) => call('get_definition', { kind, name });

      const found = parsed(
        await new Forge(world, s).ask([
          [read('agent', 'main'), read('skill', 'tone'), read('plugin', 'pack'), read('schedule', 'nightly')],
          [read('webhook', 'hook'), read('embed', 'help'), call('list_documents', { collection: 'docs' })],
          [call('list_runs'), call('get_trace', { id }), call('get_evaluation_run', { id: evaluation.id })],
          [call('list_evaluation_runs', { target: 'main' }), call('get_format', { kind: 'workflow' })],
          [
            call('list_tools', { search: 'web/fetch' }),
            call('list_definitions', { kind: 'embed', target: 'main' }),
          ],
        ]),
      );
      const says = expect.stringContaining;
      expect(found).toMatchObject([
        { yaml: says('Be brief.'), url: `${world.stack.url}/agents/main` },
        { yaml: says('Be kind.') },
        { members: ['skill/tone'] },
        { paused: false, when: says('02:30'), nextRuns: [says('T02:30'), says('T02:30'), says('T02:30')] },
        { signed: false, lastDeliveries: [] },
        { revoked: false, usage: [{ messages: 0 }] },
        { documents: [{ name: 'refunds.md', status: 'ready' }] },
        { runs: [{ id, of: 'main' }, { of: 'main' }] },
        { calls: [{ result: says('five days') }, { system: says('Be brief.'), result: 'Ten days.' }] },
        { status: 'failed', cases: [{ output: 'Ten days.', failed: [says('does not contain five')] }] },
        { results: [{ id: evaluation.id, failedCases: 1 }] },
        { guide: says('goto'), schema: { properties: { steps: expect.anything() } } },
        { tools: [{ name: 'web/fetch', inputSchema: { type: 'object' } }] },
        { definitions: [{ name: 'help' }] },
      ]);
    },
  );

  test.concurrent('pages through 1,000 agents and a long definition, a little at a time', async () => {
    const s = await world.scene();
    await s.define(
      Array.from({ length: 1000 }, (_, n) => agent(`a${n}`, { description: 'Long. '.repeat(150) })),
    );
    await s.define([
      { kind: 'skill', name: 'long', description: 'Long', body: `${'word '.repeat(10_000)}END` },
    ]);
    const forge = new Forge(world, s);
    const long = { kind: 'skill', name: 'long' };
    const texts = await forge.ask([[call('list_definitions'), call('get_definition', long)]]);
    expect(texts[0]!.length).toBeLessThan(10_000);
    const [first, start] = parsed(texts);
    const [second, rest, found] = parsed(
      await forge.ask([
        [
          call('list_definitions', { after: first.next }),
          call('get_definition', { ...long, from: start.next }),
          call('list_definitions', { search: 'a777' }),
        ],
      ]),
    );
    expect(new Set([...first.definitions, ...second.definitions].map(({ name }) => name)).size).toBe(50);
    expect([rest.next, (start.yaml + rest.yaml).match(/word|END/g).length]).toEqual([null, 10_001]);
    expect(found.definitions).toMatchObject([{ name: 'a777' }]);
  });

  test.concurrent('gives links to the forms and pages for what it cannot do', async () => {
    const s = await world.scene();
    await s.define([agent('main'), embed, schedule]);
    const link = (to: string, fields = {}) => call('console_link', { to, ...fields });
    const links = await new Forge(world, s).ask([
      [
        link('new_webhook', { target: 'main', name: 'alerts', message: '{{input.text}} & more' }),
        link('new_api_key', { name: 'CI', role: 'builder' }),
        ...[
          link('embed_key', { name: 'help' }),
          link('schedule_notifications', { name: 'nightly' }),
          link('secrets'),
        ],
      ],
    ]);
    expect(parsed(links).map(({ url }) => url.replace(world.stack.url, ''))).toEqual([
      '/agents/main/triggers?add=webhook&name=alerts&message=%7B%7Binput.text%7D%7D+%26+more',
      '/settings/keys?add=CI&role=builder',
      ...['/embeds/help', '/agents/main/triggers', '/settings/secrets'],
    ]);
  });

  test.concurrent('the 20 requests score a model by its tools and words, and change nothing', async () => {
    const s = await world.scene();
    const cli = cliFor(world.stack, s.key);
    new Forge(world, s);
    const file = `${process.cwd()}/examples/copilot/requests.jsonl`;
    await cli.json(['apply', `${process.cwd()}/examples/copilot/workspace.yaml`]);
    const cases = parsed(readFileSync(file, 'utf8').trim().split('\n'));
    const calls: Record<string, ReturnType<typeof call>> = {
      list_definitions: call('list_definitions'),
      get_definition: call('get_definition', { name: 'demo-support' }),
      list_runs: call('list_runs'),
      console_link: call('console_link', { to: 'secrets' }),
      propose_change: propose({ kind: 'agent', name: 'unsaved' }),
      import_plugin: importOf('unsaved', '1', { unsaved: 'Text' }),
      try_agent: call('try_agent', { name: 'demo-support', message: 'Hi' }),
      change_trigger: call('change_trigger', { kind: 'schedule', name: 'demo-yearly', action: 'pause' }),
      revoke_embed: call('revoke_embed', { name: 'demo-help' }),
      run_evaluation: call('run_evaluation', { name: 'demo-checks' }),
    };
    for (const { input, tools, expected } of cases)
      planned(input, [tools.map((name: string) => calls[name.replace('forge/', '')])], expected);
    // It says the right words, but its proposal is not valid.
    const flawed = cases.find(({ tools }) => tools.includes('forge/propose_change'));
    planned(flawed.input, [propose({ kind: 'agent', name: 'unsaved', colour: 'red' })], flawed.expected);

    const { json } = await cli(['eval', 'forge', '--cases', file, '--wait', '--json']);
    expect([cases.length, json]).toMatchObject([
      20,
      {
        passed: false,
        scores: [
          { scorer: 'tools', value: 0.95 },
          { scorer: 'contains', value: 1 },
        ],
      },
    ]);
    expect(JSON.stringify(await s.gql('{ definitions { nodes { name } } }'))).not.toContain('unsaved');
    expect(await s.gql('{ runs(of: "demo-support") { nodes { id } } inboxCount }')).toEqual({
      runs: { nodes: [] },
      inboxCount: 0,
    });
    const admin = await s.person('admin');
    expect(await s.gql('{ evaluationRuns { nodes { id } } }', {}, { key: admin.key })).toEqual({
      evaluationRuns: { nodes: [] },
    });
  });
}
