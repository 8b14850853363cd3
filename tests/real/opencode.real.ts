import { join } from 'node:path';
import { AGENT, callsOf, testRuntime } from '../engines/helpers';
import type { ModelRequest, ModelScript } from '../support/model-server';
import { until } from '../support/until';
import { useWorld } from '../support/world';
import { fromNpm, INSTALL_MS } from './install';
import { addLibrary, countIn, newFolder, removable, useClosedProxy } from './runtimes';

// The real opencode over ACP, with a scripted model on loopback.

const MODEL = 'for-opencode';
const world = useWorld();
const proxy = useClosedProxy();
let command: string;

beforeAll(async () => {
  const folder = await fromNpm('opencode', ['opencode-ai@1.19.5']);
  command = join(folder, `node_modules/opencode-${process.platform}-${process.arch}/bin/opencode`);
}, INSTALL_MS);

async function withOpencode(script: ModelScript) {
  const asked: ModelRequest[] = [];
  world.scripts.set(MODEL, (request) => (asked.push(request), script(request)));
  const loopback = {
    npm: '@ai-sdk/openai-compatible',
    options: { baseURL: world.model.url },
    models: { [MODEL]: {} },
  };
  const config = {
    provider: { loopback },
    enabled_providers: ['loopback'],
    model: `loopback/${MODEL}`,
    agent: { title: { disable: true } },
    permission: { bash: 'ask', edit: 'ask' },
    share: 'disabled',
    snapshot: false,
  };
  const env = {
    ...proxy,
    HOME: newFolder(world),
    OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
    OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    // It would install its plugin library at every start.
    npm_config_offline: 'true',
  };
  const [s, cwd] = [await world.scene(), newFolder(world)];
  await s.define([
    { kind: 'runtime', name: 'outside', type: 'acp', command, args: ['acp'], cwd, env },
    { ...AGENT, instructions: 'Be brief.' },
  ]);
  return { s, cwd, asked };
}

it('resumes its session in a new process, and is given skills and knowledge', async () => {
  const { s, asked } = await withOpencode(() => 'Noted');
  expect((await testRuntime(s)).found).toBe('ACP agent OpenCode 1.19.5. It resumes its sessions.');
  const { id, conversationId } = await s.chat('My name is Kestrel');
  expect((await s.ended(id)).output).toBe('Noted');
  const given = await addLibrary(s);
  expect((await s.ended((await s.chat('Are returns free?', conversationId)).id)).output).toBe('Noted');
  const heard = JSON.stringify(asked[1]!.messages);
  expect(['My name is Kestrel', ...given].map((text) => countIn(heard, text))).toEqual([1, 1, 1, 1]);
  expect(heard).not.toContain('earlier_messages');
});

it('has its cached and reasoning tokens counted', async () => {
  const usage = {
    prompt_tokens: 1000,
    prompt_tokens_details: { cached_tokens: 900 },
    completion_tokens: 50,
    completion_tokens_details: { reasoning_tokens: 30 },
    total_tokens: 1050,
  };
  const choices = [{ index: 0, delta: { content: 'Hello' }, finish_reason: 'stop' }];
  const { s } = await withOpencode(() => ({ events: [{ choices, usage }, 'data: [DONE]\n\n'] }));
  expect(await s.ended(await s.start({ input: 'Hello' }))).toMatchObject({
    inputTokens: 1000,
    outputTokens: 50,
  });
});

it.each([
  ['approve', 'succeeded', false],
  ['reject', 'rejected', true],
])('asks before a command, and on %s ends as %s', async (decision, status, stays) => {
  const { s, cwd } = await withOpencode(({ toolResults }) =>
    toolResults.length > 0
      ? 'Removed'
      : { toolCalls: [{ name: 'bash', args: { command, description: 'Tidies up' } }] },
  );
  const { command, isThere } = removable(cwd);
  const id = await s.start({ input: 'Tidy up' });
  const [asked] = await s.pending(id);
  expect([asked.previews[0].command, isThere()]).toEqual([command, true]);
  await s.decide(asked.id, decision);
  expect([(await s.ended(id)).status, isThere()]).toEqual([status, stays]);
  expect((await callsOf(s, id))[1]).toMatchObject({
    name: 'bash',
    args: { command },
    status: stays ? 'abandoned' : 'succeeded',
  });
});

it('is stopped in the middle of a reply', async () => {
  const { s, asked } = await withOpencode(() => ({ text: 'Let me think. ', hang: true }));
  const id = await s.start({ input: 'Think for ever' });
  await until(async () => (await callsOf(s, id))[0]?.text?.startsWith('Let me think.'));
  await s.cancel(id);
  await until(() => asked[0]!.aborted);
});

it("fails with its model's reason", async () => {
  const { s } = await withOpencode(() => ({ status: 401, body: { error: { message: 'No such key' } } }));
  expect((await s.ended(await s.start({ input: 'Hello' }))).error).toEqual({
    code: 'runtime_error',
    message: expect.stringContaining('No such key'),
  });
});
