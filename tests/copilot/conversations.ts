import { refusal } from '../issues/tracker';
import { Library } from '../library/library';
import type { World } from '../support/world';
import { agent, call, followPlan, Forge, propose } from './forge';

const idsOf = ({ nodes }: any) => nodes.map(({ id }: any) => id);

export function conversations(world: World): void {
  test.concurrent(
    "nobody else reads one by any route: no admin, and none of the person's own agents",
    async () => {
      const s = await world.scene();
      await s.define([agent('main', { tools: ['forge/get_run', 'forge/list_runs'] })]);
      const [ada, admin] = [await s.person('builder'), await s.person('admin')];
      const forge = new Forge(world, s, { key: ada.key });
      const { id, runId } = await forge.review(propose(agent('confidential')));
      const createKey =
        'mutation { createApiKey(input: { label: "tied", role: builder, agent: "main" }) { key } }';
      const tied = (await s.gql(createKey, {}, forge.as)).createApiKey.key;

      const lists = `{ a: runs { nodes { id } } b: runs(threadId: "${forge.id}") { nodes { id } } c: runs(of: "forge") { nodes { id } }
      d: conversations { nodes { id } } e: approvals { nodes { id } } }`;
      expect(Object.values(await s.gql(lists, {}, forge.as)).map(idsOf)).toEqual([
        [runId],
        [runId],
        [runId],
        [forge.id],
        [id],
      ]);
      for (const key of [s.key, admin.key, tied]) {
        expect(Object.values(await s.gql(lists, {}, { key })).flatMap(idsOf)).toEqual([]);
        for (const query of [
          `{ run(id: "${runId}") { id } }`,
          `{ conversation(id: "${forge.id}") { id } }`,
          `{ approval(id: "${id}") { id } }`,
          `{ retryPlan(id: "${runId}") { stepId } }`,
          `{ pageContext(page: { kind: run, id: "${runId}" }) { text } }`,
          `mutation { cancelRun(id: "${runId}") { id } }`,
          `mutation { generateAgent(conversationId: "${forge.id}") { id } }`,
        ])
          await expect(s.gql(query, {}, { key })).rejects.toMatchObject(refusal('NOT_FOUND'));
      }
      await expect(s.decide(id, 'approve')).rejects.toMatchObject(refusal('NOT_FOUND'));
      const intruder = Object.assign(new Forge(world, s), { id: forge.id });
      await expect(intruder.send('Hello')).rejects.toMatchObject(refusal('NOT_FOUND'));
      expect(await new Forge(world, s).ask([call('get_run', { id: runId })])).toEqual([
        'Error: There is no such run.',
      ]);

      const page = `{ pageContext(page: { kind: run, id: "${runId}" }) { text } }`;
      await expect(s.gql(page, {}, forge.as)).rejects.toMatchObject(refusal('FORBIDDEN'));
      s.answer(({ toolResults }) => toolResults[0] ?? { toolCalls: [call('get_run', { id: runId })] });
      const asked = await s.chat('What did I tell Forge?', undefined, forge.as);
      expect((await s.ended(asked.id)).output).toBe('Error: There is no such run.');

      await s.decide(id, 'reject', { comment: 'A confidential reason' }, forge.as);
      const seen = await s.gql(
        '{ auditLog { nodes { action subjectName details } } notifications { nodes { text } } }',
      );
      expect(JSON.stringify(seen)).toContain('approval.rejected');
      expect(JSON.stringify(seen)).not.toContain('confidential');
    },
  );

  test.concurrent(
    'an agent answers in a conversation of its own, which Forge can read afterwards',
    async () => {
      const s = await world.scene({ model: ({ prompt }) => `Five days, for ${prompt}` });
      await s.define([agent('main', { instructions: 'You are billing.' })]);
      const forge = new Forge(world, s);
      const first = await forge.begin([]);
      await forge.told(first);
      const one = await forge.send('refunds', { name: 'main' });
      await s.ended(one.id);
      const two = await forge.send('returns', { name: 'main' });
      await s.ended(two.id);

      expect(s.requests.at(-1)!.messages.map(({ content }) => content)).toEqual([
        'You are billing.',
        'refunds',
        'Five days, for refunds',
        'returns',
      ]);
      const last = await forge.begin([]);
      await forge.told(last);
      expect(JSON.stringify(forge.request.messages)).toMatch(
        /talked to main.*Five days, for refunds.*Five days, for returns/,
      );
      const { conversations, runs } = await s.gql(
        `{ conversations(of: "main") { nodes { id } } runs(threadId: "${forge.id}") { nodes { id } } }`,
      );
      expect([idsOf(conversations), idsOf(runs)]).toEqual([
        [one.conversationId],
        [last, two.id, one.id, first],
      ]);
    },
  );

  test.concurrent(
    'a review that was left open ends with its person, and does not keep the workspace from being deleted',
    async () => {
      const s = await world.scene();
      const [ada, bob] = [await s.person('builder', 'ada'), await s.person('builder', 'bob')];
      const [left, kept] = await Promise.all(
        [ada, bob].map(({ key }) => new Forge(world, s, { key }).review(propose(agent('main')))),
      );
      await s.gql(`mutation { removeMember(userId: "${ada.userId}") }`);
      const statusOf = async ({ runId }: any) =>
        (await world.stack.sql('SELECT status FROM runs WHERE id = $1', [runId]))[0]?.status;
      expect([await statusOf(left), await statusOf(kept)]).toEqual(['cancelled', 'waiting']);
      const [{ name }] = await world.stack.sql('SELECT name FROM workspaces WHERE id = $1', [s.workspaceId]);
      await s.gql(
        `mutation { deleteWorkspace(name: "${name}") }`,
        {},
        { cookie: world.operatorCookie, headers: { 'x-forge-workspace': s.workspaceId } },
      );
      expect(await statusOf(kept)).toBeUndefined();
    },
  );

  test.concurrent('a first message that is sent twice begins one conversation', async () => {
    const s = await world.scene();
    await s.define([agent('main')]);
    for (const name of ['forge', 'main']) {
      const twins = [new Forge(world, s), new Forge(world, s)];
      const runs = await Promise.all(
        twins.map((forge) => forge.send('Hello', { name, idempotencyKey: 'once' })),
      );
      expect([runs[1], twins[1]!.id]).toEqual([runs[0], twins[0]!.id]);
    }
    expect((await s.gql('{ conversations(of: "forge") { nodes { id } } }')).conversations.nodes).toHaveLength(
      2,
    );
  });

  test.concurrent(
    'the model and attachments stay, and one that is no longer allowed is left out with a notice',
    async () => {
      const s = await world.scene({
        model: followPlan,
        tools: { look: { handler: () => 'found', readOnly: true }, pay: () => 'paid' },
      });
      await new Library(s).fill({ 'refunds.md': 'Each request for a refund takes five days.' });
      const server = (allowUntrusted: boolean) =>
        s.define([{ kind: 'mcpServer', name: 'billing', url: s.billing.url, allowUntrusted }]);
      const forge = new Forge(world, s, { key: (await s.person('builder')).key });
      const notices = async (id: string) =>
        (await s.gql(`{ run(id: "${id}") { notices } }`, {}, forge.as)).run.notices;
      for (const choice of [{ servers: ['billing'] }, { collections: ['absent'] }, { model: 'absent' }])
        await expect(forge.send('Hello', choice)).rejects.toMatchObject(refusal('BAD_INPUT', 'is not a'));

      await server(true);
      await forge.ask([], { model: 'small', servers: ['billing'], collections: ['docs'] });
      const told = await forge.ask([[call('billing/look'), call('knowledge/search', { query: 'refund' })]]);
      expect([forge.request.model, ...told]).toEqual([
        s.requests[0]!.model,
        'found',
        expect.stringContaining('five days'),
      ]);

      // A tool that writes asks first, and one that is taken away meanwhile is not offered again.
      const paying = await forge.review(call('billing/pay'));
      expect([paying.kind, s.received('pay')]).toEqual(['tool', []]);
      await server(false);
      await s.decide(paying.id, 'reject', {}, forge.as);
      await forge.told(paying.runId);
      expect(await notices(paying.runId)).toEqual([
        'The MCP server billing is no longer allowed, so Forge did not use it.',
      ]);

      await s.define([{ kind: 'collection', name: 'docs', visibility: 'private' }]);
      await s.gql('mutation { deleteDefinition(kind: model, name: "small") }');
      const bare = await forge.begin([call('billing/look')]);
      expect(await forge.told(bare)).toEqual([expect.stringContaining('There is no tool')]);
      expect(await notices(bare)).toEqual([
        expect.stringMatching(/^small .* used the default/),
        expect.stringMatching(/^billing .* did not use it/),
        expect.stringMatching(/^docs .* did not use it/),
      ]);
      expect([forge.request.model, forge.request.prompt.includes('five days')]).toEqual(['planned', false]);
      expect(forge.request.tools.join()).not.toMatch(/billing|knowledge/);
    },
  );

  test.concurrent('trying asks first, runs in a new conversation, and shows what happened', async () => {
    const s = await world.scene({
      model: ({ toolResults }) => (toolResults[0] ? 'Five days.' : { toolCalls: [call('billing/look')] }),
      tools: { look: () => 'found' },
    });
    await s.define([agent('main', { tools: ['billing/look'] })]);
    const forge = new Forge(world, s);
    const asked = await forge.review(call('try_agent', { name: 'main', message: 'How long?' }));
    expect(await s.gql('{ conversations(of: "main") { nodes { id } } }')).toEqual({
      conversations: { nodes: [] },
    });

    const { card, told } = await forge.allow(asked);
    const [conversation] = idsOf(
      (await s.gql('{ conversations(of: "main") { nodes { id } } }')).conversations,
    );
    expect(card).toMatchObject({
      ...{ type: 'run', status: 'succeeded', said: 'Five days.', tools: ['billing/look'], costUsd: 0.00004 },
      ...{ conversationPath: `/chat/main/${conversation}`, path: `/runs/${card.id}?view=trace` },
    });
    expect(JSON.parse(told)).toMatchObject({ said: 'Five days.', running: false });
    expect(s.prompts).toEqual(['How long?', 'How long?']);
  });
}
