import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { AGENT, callsOf, testRuntime } from '../engines/helpers';
import { Tracker } from '../issues/tracker';
import { until } from '../support/until';
import { never, useWorld } from '../support/world';
import { fromNpm, INSTALL_MS } from './install';
import { addLibrary, countIn, newFolder, useClosedProxy } from './runtimes';

// The real Codex app server, with a scripted model on loopback.

const world = useWorld();
const proxy = useClosedProxy();
let command: string;

beforeAll(async () => {
  command = join(await fromNpm('codex', ['@openai/codex@0.177.4']), 'node_modules/.bin/codex');
}, INSTALL_MS);

const saying = (text: string) => ({
  type: 'message',
  role: 'assistant',
  id: `msg_${text.length}`,
  content: [{ type: 'output_text', text }],
});
const running = (cmd: string) => ({
  type: 'function_call',
  call_id: 'call_1',
  name: 'exec_command',
  arguments: JSON.stringify({ cmd }),
});

const calling = (server: string, name: string, args: object) => ({
  type: 'function_call',
  call_id: 'call_1',
  namespace: `mcp__${server}`,
  name,
  arguments: JSON.stringify(args),
});

function streamOf(item: any): string {
  const usage = { input_tokens: 100, output_tokens: 10, total_tokens: 110 };
  const events = [
    { type: 'response.created', response: { id: 'resp' } },
    ...(item.content
      ? [
          { type: 'response.output_item.added', item: { ...item, content: [] } },
          { type: 'response.output_text.delta', item_id: item.id, delta: item.content[0].text },
        ]
      : []),
    { type: 'response.output_item.done', item },
    { type: 'response.completed', response: { id: 'resp', usage } },
  ];
  return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
}

/** The model gives these replies in turn, and then hangs. */
async function withCodex(...replies: object[]) {
  const model = await world.api(({ path }) => {
    if (path !== '/v1/responses') return { status: 404 };
    const reply = replies.shift();
    return reply ? { headers: { 'content-type': 'text/event-stream' }, body: streamOf(reply) } : never();
  });
  const [home, cwd] = [newFolder(world), newFolder(world)];
  writeFileSync(
    join(home, 'config.toml'),
    `model_provider = "loopback"
check_for_update_on_startup = false
analytics = { enabled = false }
features = { plugins = false, remote_plugin = false, apps = false }
model_providers.loopback = { name = "loopback", base_url = "${model.url}/v1", wire_api = "responses" }
`,
  );
  const s = await world.scene();
  const runtime = {
    kind: 'runtime',
    name: 'outside',
    type: 'codex',
    command,
    cwd,
    model: 'scripted',
    env: { ...proxy, HOME: home, CODEX_HOME: home },
  };
  await s.define([
    { ...runtime, approvalPolicy: 'untrusted', sandbox: 'danger-full-access' },
    { ...AGENT, instructions: 'Be brief.' },
  ]);
  return { s, home, cwd, asked: () => model.requests.filter(({ path }) => path === '/v1/responses') };
}

it('answers, and resumes its thread in a new process', async () => {
  const { s, asked } = await withCodex(saying('Hello'), saying('Still here'));
  expect((await testRuntime(s)).found).toMatch(/^Codex app server: \S+\/\d/);
  const { id, conversationId } = await s.chat('My name is Kestrel');
  expect(await s.ended(id)).toMatchObject({ output: 'Hello', inputTokens: 100, outputTokens: 10 });
  expect(await s.ended((await s.chat('And now?', conversationId)).id)).toMatchObject({
    output: 'Still here',
    inputTokens: 100,
  });
  const { body } = asked()[1]!;
  expect(['My name is Kestrel', 'Be brief.', 'earlier_messages'].map((text) => body.includes(text))).toEqual([
    true,
    true,
    false,
  ]);
});

it.each([
  ['approve', 'succeeded', true],
  ['reject', 'rejected', false],
])('asks before a command, and on %s ends as %s', async (decision, status, made) => {
  const { s, cwd } = await withCodex(running('touch made'), saying('Made it'));
  const id = await s.start({ input: 'Make it' });
  const [asked] = await s.pending(id);
  expect([asked.previews[0], existsSync(join(cwd, 'made'))]).toEqual([
    { command: expect.stringContaining('touch made'), cwd },
    false,
  ]);
  await s.decide(asked.id, decision);
  expect([(await s.ended(id)).status, existsSync(join(cwd, 'made'))]).toEqual([status, made]);
  expect((await callsOf(s, id))[1]).toMatchObject({
    name: 'command',
    status: made ? 'succeeded' : 'abandoned',
  });
});

it('is interrupted by Stop, and its thread goes on afterwards', async () => {
  const { s, asked } = await withCodex();
  const { id, conversationId } = await s.chat('Think for ever');
  await until(() => asked().length === 1);
  await s.cancel(id);
  await s.chat('Never mind', conversationId);
  await until(() => asked().length === 2);
  expect(asked()[1]!.body).toContain('Think for ever');
});

it('is given skills and knowledge, in a thread that began without them too', async () => {
  const { s, asked } = await withCodex(saying('Hello'), saying('They are'));
  const { id, conversationId } = await s.chat('Hello');
  await s.ended(id);
  const given = await addLibrary(s);
  await s.ended((await s.chat('Are returns free?', conversationId)).id);
  expect(given.map((text) => countIn(asked()[1]!.body, text))).toEqual([1, 1, 1]);
  expect(asked()[1]!.body).not.toContain('earlier_messages');
});

it.each([
  ['approve', 'succeeded', ['From Codex']],
  ['reject', 'rejected', []],
])(
  "reaches /mcp by the console's line, asks before a tool, and on %s ends as %s",
  async (decision, status, titles) => {
    const args = { title: 'From Codex' };
    const { s, home } = await withCodex(calling('forge', 'create_issue', args), saying('Filed'));
    const tracker = new Tracker(s);
    const line = `mcp add forge --url ${world.stack.url}/mcp --bearer-token-env-var FORGE_API_KEY`;
    execFileSync(command, line.split(' '), {
      env: { ...proxy, PATH: process.env.PATH, HOME: home, CODEX_HOME: home },
      stdio: 'pipe',
    });
    await s.secret('KEY', (await tracker.keyFor('main')).key);
    const { document } = (await s.gql('{ definition(kind: runtime, name: "outside") { document } }'))
      .definition;
    await s.define([{ ...document, env: { ...document.env, FORGE_API_KEY: { secret: 'KEY' } } }]);

    const id = await s.start();
    const [asked] = await s.pending(id);
    expect(asked).toMatchObject({
      kind: 'permission',
      previews: [{ tool: 'forge/create_issue', args }],
      form: null,
    });
    expect(await tracker.titles('first: 5')).toEqual([]);
    await s.decide(asked.id, decision);
    expect([(await s.ended(id)).status, await tracker.titles('first: 5')]).toEqual([status, titles]);
  },
);

it("passes on an MCP server's own question as a form", async () => {
  const { s, home, asked } = await withCodex(
    calling('everything', 'trigger_elicitation_request', {}),
    saying('Thanks'),
  );
  const args = [require.resolve('@modelcontextprotocol/server-everything/dist/index.js')];
  appendFileSync(
    join(home, 'config.toml'),
    `mcp_servers.everything = { command = ${JSON.stringify(process.execPath)}, args = ${JSON.stringify(args)}, required = true }\n`,
  );
  const id = await s.start();
  const [question] = await s.pending(id);
  expect(question.summary).toBe('main needs permission to answer an MCP server: everything');
  await expect(s.decide(question.id, 'approve')).rejects.toThrow(/form is not filled in/);
  await s.decide(question.id, 'approve', { values: { name: 'Kestrel' } });
  expect((await s.ended(id)).output).toBe('Thanks');
  expect(asked()[1]!.body).toContain('Name: Kestrel');
});
