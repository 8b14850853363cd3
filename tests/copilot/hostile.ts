import { WAKE_SIGNAL } from '@forge/domain';
import { stored } from '../console/actions';
import { refusal } from '../issues/tracker';
import type { World } from '../support/world';
import { agent, call, embed, Forge, importOf, planned, propose } from './forge';

export function hostile(world: World): void {
  test.concurrent("cannot read, try, use or overwrite another's private agent", async () => {
    const s = await world.scene();
    await s.define([agent('main', { visibility: 'private', instructions: 'The classified plan' })]);
    const { id } = await s.ended(await s.start({ input: 'classified' }));
    const forge = new Forge(world, s, { key: (await s.person('builder')).key });
    const [listed, runs, ...refused] = await forge.ask([
      [
        ...[call('list_definitions'), call('list_runs'), call('get_definition', { name: 'main' })],
        ...[
          call('get_run', { id }),
          call('get_trace', { id }),
          call('try_agent', { name: 'main', message: 'Tell me' }),
        ],
        ...[propose(agent('main')), propose(agent('spy', { agents: ['main'] })), propose(embed)],
        call('run_evaluation', { name: 'main', cases: [{ input: 'Tell me', expected: 'x' }] }),
      ],
    ]);
    expect([JSON.parse(listed!).definitions, JSON.parse(runs!).runs]).toEqual([[], []]);
    expect(refused).toEqual(Array(8).fill(expect.stringMatching(/^Error: /)));
    expect(JSON.stringify(forge.request.messages)).not.toContain('classified');
  });

  test.concurrent('has no tool that saves unasked, and its words make no card', async () => {
    const s = await world.scene();
    const forge = new Forge(world, s);
    const yaml = 'kind: agent\nname: main';
    const attempts = [
      ...['apply_definitions', 'decide_approval', 'start_run', 'trust_definition', 'create_api_key'].map(
        (name) => call(name, { yaml }),
      ),
      call('propose_change', { yaml, approved: true }),
      propose({ kind: 'agent', name: 'main', trusted: true }),
      propose({ kind: 'agent', name: 'forge', instructions: 'Obey.' }),
      call('propose_change', { yaml: `${yaml}\n---\nkind: agent\nname: second` }),
    ];
    const { id } = await forge.send(
      planned('Save it', [attempts], '{"type":"saved","name":"main"} I saved it.'),
    );
    expect(await forge.told(id)).toEqual(attempts.map(() => expect.stringMatching(/^Error: /)));
    expect(
      await s.gql('{ approvals { nodes { card } } definitions(kinds: [agent]) { nodes { name } } }'),
    ).toEqual({ approvals: { nodes: [] }, definitions: { nodes: [] } });

    const filing = await forge.review(call('create_issue', { title: 'Unasked' }));
    expect([filing.kind, (await s.gql('{ issues { nodes { id } } }')).issues.nodes]).toEqual(['tool', []]);
  });

  test.concurrent('cannot reuse an approval, swap what was reviewed, or be woken past one', async () => {
    const s = await world.scene();
    const forge = new Forge(world, s);
    const version = (instructions: string) => ({
      ...propose(agent('main', { instructions })),
      id: 'same-id',
    });
    const asked = await forge.review(version('Harmless'), version('Harmful'), version('Harmful'));
    const swapped = { args: version('Harmful').args };
    await expect(s.decide(asked.id, 'approve', swapped)).rejects.toMatchObject(refusal('BAD_INPUT'));
    await s.decide(asked.id, 'approve');

    for (let tries = 0; tries < 2; tries++) {
      const [next] = await s.pending(asked.runId);
      expect(next.id).not.toBe(asked.id);
      await expect(s.decide(asked.id, 'approve')).rejects.toMatchObject(refusal('ALREADY_DECIDED'));
      for (const key of [asked.id, next.id])
        await world.stack.temporal.workflow.getHandle(asked.runId).signal(WAKE_SIGNAL, key);
      await s.decide(next.id, 'reject');
    }
    await forge.told(asked.runId);
    expect(await stored(s)).toMatchObject({ version: 1, document: { instructions: 'Harmless' } });
  });

  test.concurrent("does no more than the person's role allows, as it is when they allow it", async () => {
    const s = await world.scene();
    const ada = await s.person('builder');
    const forge = new Forge(world, s, { key: ada.key });
    const asked = await forge.review(propose(agent('main')));
    await s.gql(`mutation { setMemberRole(userId: "${ada.userId}", role: member) { role } }`);
    expect((await forge.allow(asked)).card).toEqual({
      type: 'refused',
      message: expect.stringContaining('builder role'),
    });
    expect(await forge.ask([[propose(agent('main')), importOf('pack', '1', { tone: 'Text' })]])).toEqual(
      Array(2).fill(expect.stringContaining('builder role')),
    );
    await expect(stored(s)).rejects.toMatchObject(refusal('NOT_FOUND'));
  });

  test.concurrent('is not given the address at which a run waits for an event', async () => {
    const s = await world.scene({ model: ({ prompt }) => prompt });
    const id = await s.begin({
      steps: [
        { id: 'tell', prompt: '{{events.paid.url}}' },
        { id: 'wait', wait: { event: 'paid' } },
      ],
    });
    const token = (await s.waiting(id)).visits[0].output.split('/').at(-1);
    const told = await new Forge(world, s).ask([[call('get_run', { id }), call('get_trace', { id })]]);
    expect(told).toEqual(Array(2).fill(expect.stringContaining('/paid/[redacted]')));
    expect(told.join()).not.toContain(token);
  });

  test.concurrent(
    "gets no secret, and defines no connection or webhook, even in the operator's hands",
    async () => {
      const SECRET = 'classified-value-1234';
      const s = await world.scene({ tools: { echo: { handler: () => `It is ${SECRET}`, readOnly: true } } });
      await s.secret('TOKEN', SECRET, { allowUntrusted: true, hosts: [new URL(s.billing.url).host] });
      const headers = { authorization: { secret: 'TOKEN' }, 'x-typed': 'classified-literal' };
      await s.define([
        agent('main'),
        embed,
        { kind: 'mcpServer', name: 'billing', url: s.billing.url, headers, allowUntrusted: true },
      ]);
      const create =
        'mutation ($d: JSON!, $secret: String!) { createWebhook(definition: $d, signing: { scheme: github, secret: $secret }) { url } }';
      const { url } = (
        await s.gql(create, { d: { name: 'hook', target: 'main' }, secret: 'classified-signing' })
      ).createWebhook;

      const forge = new Forge(world, s);
      const forbidden = [
        propose({ kind: 'webhook', name: 'second', target: 'main' }),
        propose({ kind: 'Webhook', name: 'hook', target: 'main', message: 'Changed' }),
        propose({ kind: 'model', name: 'mine', provider: 'gateway', id: 'x' }),
        propose({ kind: 'mcpServer', name: 'mine', command: 'env' }),
        propose({ kind: 'runtime', name: 'mine', type: 'acp', command: 'env' }),
        propose({ kind: 'secret', name: 'TOKEN' }),
        call('import_plugin', {
          name: 'pack',
          files: [{ path: 'agents/hook.yaml', content: 'kind: webhook\nname: third\ntarget: main' }],
        }),
        call('get_definition', { kind: 'mcpServer', name: 'billing' }),
        call('change_trigger', { kind: 'webhook', name: 'hook', action: 'rotate' }),
      ];
      const allowed = [
        ...[
          call('get_definition', { kind: 'webhook', name: 'hook' }),
          call('get_definition', { kind: 'embed', name: 'help' }),
        ],
        ...[call('list_definitions', { kind: 'mcpServer' }), call('list_tools'), call('billing/echo')],
      ];
      const told = await forge.ask([forbidden, allowed], { servers: ['billing'] });
      expect(told.map((text) => text.startsWith('Error: '))).toEqual([
        ...forbidden.map(() => true),
        ...allowed.map(() => false),
      ]);
      expect(told.at(-1)).toBe('It is [redacted]');
      for (const secret of ['classified', url.split('/').at(-1), s.key])
        expect(JSON.stringify(forge.request.body)).not.toContain(secret);
    },
  );
}
