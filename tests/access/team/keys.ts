import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { firstEvent, overWebsocket } from '../../support/websocket';
import type { World } from '../../support/world';
import { ECHO, notified } from '../../triggers/helpers';
import { addAccount, addKey, refused } from './helpers';

const KEYS = '{ apiKeys { nodes { id expiresAt lastUsedAt only owner { name } } } }';

export function limitedKeys(world: World) {
  const http = (path: string, key: string, body?: object) =>
    fetch(world.stack.url + path, {
      method: body ? 'POST' : 'GET',
      headers: { authorization: `Bearer ${key}`, 'content-type': 'application/json' },
      body: JSON.stringify(body),
    });

  it('warns its owner, then stops at every door and says why', async () => {
    const s = await world.scene();
    const member = await s.person('member');
    for (const expiresIn of ['30 days', '0s', '', '99999d'])
      await refused(addKey(s, { expiresIn }), 'BAD_INPUT');
    const made = await addKey(s, { expiresIn: '30d' }, { key: member.key });
    await refused(addKey(s, { expiresIn: '31d' }, made), 'FORBIDDEN', 'cannot make one that lasts longer');
    const child = await addKey(s, {}, made);
    const listed = async (id: string) => (await s.gql(KEYS)).apiKeys.nodes.find((key: any) => key.id === id);
    const { expiresAt, lastUsedAt } = await listed(made.id);
    expect((Date.parse(expiresAt) - Date.now()) / 86_400_000).toBeCloseTo(30, 1);
    expect([lastUsedAt, await listed(child.id)]).toMatchObject([
      expect.any(String),
      { expiresAt, lastUsedAt: null },
    ]);

    // A use within a minute of the last writes nothing.
    const set = (change: string) => world.stack.sql(`UPDATE api_keys SET ${change} WHERE id = $1`, [made.id]);
    await set(`last_used_at = '2999-01-01Z', warn_at = now()`);
    await s.gql('{ workersAlive }', {}, made);
    expect((await listed(made.id)).lastUsedAt).toBe('2999-01-01T00:00:00.000Z');
    await world.stack.temporal.schedule.getHandle(`${world.stack.taskQueue}-sweep`).trigger('ALLOW_ALL');
    expect(await notified(s, 1, { key: member.key })).toMatchObject([
      {
        event: 'keyExpiring',
        text: expect.stringContaining(`"job", which acts as ${member.name}, works until`),
      },
    ]);

    const socket = { url: world.stack.url, key: made.key };
    const watching = overWebsocket('subscription { runsChanged { revision } }', {}, socket);
    await watching.next();
    await set('expires_at = now()');
    const ended = refused(watching.next(), 'UNAUTHENTICATED', 'This API key expired at');
    await s.run(ECHO);
    await ended;
    await refused(s.gql('{ viewer { isOperator } }', {}, made), 'UNAUTHENTICATED', 'expired at');
    await refused(
      firstEvent('subscription { runsChanged { revision } }', {}, socket),
      'UNAUTHENTICATED',
      'expired at',
    );
    for (const path of ['/v1/models', '/mcp', `/files/${made.id}`]) {
      const response = await http(path, made.key);
      expect([path, response.status, await response.text()]).toEqual([
        path,
        401,
        expect.stringContaining('expired at'),
      ]);
    }
  });

  it("sees no more through Forge's tools, in a chat or a run, than it does itself", async () => {
    const s = await world.scene();
    await s.define([{ steps: [{ id: 'list', tool: 'forge/list_runs' }] }, { name: 'diary', ...ECHO }]);
    const limited = await addKey(s, { only: ['main'] });
    const chat = async (name: string, key = s.key) => {
      const { sendMessage } = await s.gql(
        `mutation { sendMessage(name: "${name}", message: "Hi") { id } }`,
        {},
        { key },
      );
      return s.ended(sendMessage.id);
    };
    const diary = await chat('diary');
    const [owners, keys] = [await chat('main'), await chat('main', limited.key)];
    expect(JSON.stringify(owners.output)).toContain(diary.id);
    expect(JSON.stringify(keys.output)).toContain(keys.id);
    expect(JSON.stringify(keys.output)).not.toContain(diary.id);

    const shared = await s.start({ name: 'diary' });
    const listed = async (as?: { key: string }) =>
      JSON.stringify((await s.ended(await s.start({}, as))).output);
    const [all, own] = [await listed(), await listed(limited)];
    expect([all.includes(shared), own.includes(shared), own.includes('main')]).toEqual([true, false, true]);
  });

  it('starts and reads the workflows that it names, and nothing else, at every door', async () => {
    const s = await world.scene({ model: () => 'Hello' });
    const write = { id: 'write', tool: 'files/save', args: { name: 'a.txt', content: 'text' } };
    const steps = [write, { id: 'paid', wait: { event: 'paid' } }, { id: 'inner', call: 'inner' }];
    await s.define([
      { steps },
      { name: 'other', steps },
      { name: 'inner', ...ECHO },
      { kind: 'agent', name: 'helper', instructions: 'Help.' },
      { name: 'hidden', visibility: 'private', ...ECHO },
    ]);
    await addAccount(s, 'bot');
    await refused(addKey(s, { only: [] }), 'BAD_INPUT');
    await refused(addKey(s, { only: ['mian'] }), 'NOT_FOUND', 'main');
    await refused(addKey(s, { account: 'bot', only: ['hidden'] }), 'BAD_INPUT', 'not shared with bot');
    const limited = await addKey(s, { role: 'owner', only: ['main', 'agent/helper'] });
    const [own, other] = [await s.start({}, limited), await s.start({ name: 'other' })];
    const [ownFile, otherFile] = [(await s.waiting(own)).files[0], (await s.waiting(other)).files[0]];

    for (const name of ['other', 'inner']) await refused(s.start({ name }, limited), 'NOT_FOUND');
    await refused(s.signal(other, 'paid', {}, limited), 'NOT_FOUND');
    await refused(addKey(s, { only: ['main'] }, limited), 'FORBIDDEN');
    await s.gql('mutation { createIssue(title: "Secret") { id } }');
    const say = (args: string) =>
      s.gql(`mutation { sendMessage(message: "Hi", ${args}) { id } }`, {}, limited);
    await refused(say('name: "forge"'), 'FORBIDDEN');
    await refused(say('name: "helper", context: { kind: issue, id: "1" }'), 'NOT_FOUND');
    const elsewhere = { key: limited.key, headers: { 'x-forge-workspace': own } };
    await refused(s.gql('mutation { createWorkspace(name: "Mine") { id } }', {}, elsewhere), 'FORBIDDEN');
    expect([
      (await http(ownFile.path, limited.key)).status,
      (await http(otherFile.path, limited.key)).status,
    ]).toEqual([200, 404]);

    const uploads = [await s.upload('a.txt', 'its', limited.key), await s.upload('b.txt', "its owner's")];
    const downloads = await Promise.all(uploads.map(({ file }) => http(`/files/${file}`, limited.key)));
    expect(downloads.map(({ status }) => status)).toEqual([200, 404]);

    await s.signal(own, 'paid', {}, limited);
    const end = 'subscription ($id: ID!) { runEnded(id: $id) { status } }';
    expect(await firstEvent(end, { id: own }, { url: world.stack.url, key: limited.key })).toEqual({
      runEnded: { status: 'succeeded' },
    });
    const seen = await s.gql(
      '{ runs(nested: true) { nodes { id } } definitions { nodes { name } } }',
      {},
      limited,
    );
    expect([seen.runs.nodes, seen.definitions.nodes.map(({ name }: any) => name).sort()]).toEqual([
      [{ id: own }],
      ['helper', 'main'],
    ]);
    const retried = await s.retry(own, { from: 'inner' }, limited);
    expect((await s.ended(retried, undefined, limited)).status).toBe('succeeded');

    const models: any = await (await http('/v1/models', limited.key)).json();
    const ask = (model: string) =>
      http('/v1/chat/completions', limited.key, { model, messages: [{ role: 'user', content: 'Hi' }] });
    expect([
      models.data.map(({ id }: any) => id),
      (await ask('helper')).status,
      (await ask('inner')).status,
    ]).toEqual([['helper', 'main'], 200, 404]);

    const mcp = new Client({ name: 'tests', version: '1' });
    const requestInit = { headers: { authorization: `Bearer ${limited.key}` } };
    await mcp.connect(new StreamableHTTPClientTransport(new URL('/mcp', world.stack.url), { requestInit }));
    const fails = async (name: string, args: Record<string, unknown>) =>
      (await mcp.callTool({ name, arguments: args })).isError ?? false;
    expect(
      (await mcp.listTools()).tools
        .map(({ name }) => name)
        .sort()
        .join(' '),
    ).toBe('cancel_run get_definition get_run get_trace list_definitions list_runs start_run whoami');
    expect([
      await fails('get_run', { id: own }),
      await fails('get_run', { id: other }),
      await fails('start_run', { name: 'other' }),
      await fails('get_definition', { name: 'other' }),
    ]).toEqual([false, true, true, true]);
    await expect(fails('list_issues', {})).rejects.toThrow('list_issues not found');
    await mcp.close();

    // Whatever takes the name later is another workflow.
    await s.gql('mutation { deleteDefinition(name: "main") }');
    await s.define([ECHO]);
    await refused(s.start({}, limited), 'NOT_FOUND');
    expect((await s.gql(KEYS)).apiKeys.nodes.find(({ id }: any) => id === limited.id).only).toEqual([
      'helper',
    ]);
    await s.cancel(other);
  });
}
