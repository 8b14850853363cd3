import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Tracker } from '../issues/tracker';
import { until } from '../support/until';
import { never, useWorld } from '../support/world';
import { AGENT, callsOf, testRuntime } from './helpers';

// `npm run test:real`: the real Codex app server, with a scripted model on loopback.

const command = process.env.FORGE_CODEX ?? 'codex';
const world = useWorld();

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
  const [home, cwd] = ['codex-', 'work-'].map((prefix) => mkdtempSync(join(world.stack.home, prefix))) as [
    string,
    string,
  ];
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
    env: { CODEX_HOME: home },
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

it("connects to /mcp by the console's line", async () => {
  const { s, home, asked } = await withCodex(saying('Connected'));
  const { key } = await new Tracker(s).keyFor('main');
  const line = [
    'mcp',
    'add',
    'forge',
    '--url',
    `${world.stack.url}/mcp`,
    '--bearer-token-env-var',
    'FORGE_API_KEY',
  ];
  execFileSync(command, line, { env: { PATH: process.env.PATH, CODEX_HOME: home } });
  await s.secret('KEY', key);
  const { document } = (await s.gql('{ definition(kind: runtime, name: "outside") { document } }'))
    .definition;
  await s.define([{ ...document, env: { ...document.env, FORGE_API_KEY: { secret: 'KEY' } } }]);
  await s.ended(await s.start());
  expect(asked()[0]!.body).toContain('claim_issue');
});
