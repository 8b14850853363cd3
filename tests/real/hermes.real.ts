import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort } from '@forge/host';
import { stringify } from 'yaml';
import { AGENT, callsOf, testRuntime } from '../engines/helpers';
import { Tracker } from '../issues/tracker';
import { type Background, startBackground } from '../support/background';
import { HERMES_KEY } from '../support/hermes-server';
import type { ModelRequest, ModelScript } from '../support/model-server';
import { until } from '../support/until';
import { useWorld } from '../support/world';
import { fromPyPi, INSTALL_MS } from './install';
import { addLibrary, countIn, newFolder, removable, useClosedProxy } from './runtimes';

// The real Hermes gateway, with a scripted model on loopback.

const MODEL = 'for-hermes';
const world = useWorld();
const proxy = useClosedProxy();
let gateway: Background;
let url: string;
let folder: string;

beforeAll(async () => {
  const bin = await fromPyPi('hermes', ['hermes-agent==0.19.0', 'aiohttp==3.14.1']);
  const [home, port] = [newFolder(world), await freePort()];
  [url, folder] = [`http://127.0.0.1:${port}`, newFolder(world)];
  const config = {
    model: { provider: 'custom', default: MODEL, base_url: world.model.url, context_length: 128_000 },
    platform_toolsets: { api_server: ['terminal'] },
    terminal: { cwd: folder },
    approvals: { mode: 'manual' },
    auxiliary: { title_generation: { enabled: false } },
    curator: { enabled: false },
    model_catalog: { enabled: false },
    security: { tirith_enabled: false, allow_lazy_installs: false },
  };
  writeFileSync(join(home, 'config.yaml'), stringify(config));
  // No setting turns this catalogue off, but a fresh copy is not fetched again.
  writeFileSync(join(home, 'models_dev_cache.json'), '{"none":{}}');
  const env = {
    ...proxy,
    PATH: process.env.PATH,
    HOME: home,
    HERMES_HOME: home,
    API_SERVER_ENABLED: 'true',
    API_SERVER_KEY: HERMES_KEY,
    API_SERVER_PORT: String(port),
  };
  gateway = startBackground(join(bin, 'hermes'), ['gateway', 'run'], { env, cwd: folder });
  await gateway.waitFor(() => fetch(`${url}/health`).catch(() => false));
}, INSTALL_MS);
afterAll(() => gateway?.kill('SIGKILL'));

async function withHermes(script: ModelScript) {
  const asked: ModelRequest[] = [];
  world.scripts.set(MODEL, (request) => (asked.push(request), script(request)));
  const s = await world.scene();
  await s.secret('HERMES', HERMES_KEY);
  await s.define([
    { kind: 'runtime', name: 'outside', type: 'hermes', url, apiKey: { secret: 'HERMES' } },
    { ...AGENT, instructions: 'Be brief.' },
  ]);
  return { s, asked };
}

/** Runs each command in turn, and then repeats what the last one gave. */
const running =
  (...commands: string[]): ModelScript =>
  ({ toolResults }) => {
    const command = commands[toolResults.length];
    return command ? { toolCalls: [{ name: 'terminal', args: { command } }] } : toolResults.at(-1)!;
  };

/** What Hermes itself says of the turn of a run. */
async function statusThere(runId: string): Promise<string> {
  const [{ handle }] = await world.stack.sql('SELECT handle FROM runtime_turns WHERE run_id = $1', [runId]);
  const headers = { authorization: `Bearer ${HERMES_KEY}` };
  return ((await (await fetch(`${url}/v1/runs/${handle}`, { headers })).json()) as any).status;
}

it('is tested, and refuses a wrong key', async () => {
  const { s, asked } = await withHermes(() => 'ok');
  expect((await testRuntime(s)).found).toContain('Hermes, serving hermes-agent.');
  await s.secret('HERMES', 'another-key');
  expect([(await testRuntime(s)).error, asked]).toEqual([expect.stringContaining('refused the API key'), []]);
});

it('works on an issue that it is assigned', async () => {
  const { s, asked } = await withHermes(running('echo invoice-fixed'));
  const tracker = new Tracker(s);
  const { id, run } = await tracker.create({ assignee: 'main' });
  await s.ended(run.id);
  expect(await tracker.read(id)).toMatchObject({
    status: 'done',
    summaries: [{ text: expect.stringContaining('invoice-fixed') }],
    run: { dispatchPath: 'runtime', inputTokens: 20, outputTokens: 10 },
  });
  expect((await callsOf(s, run.id))[1]).toMatchObject({ name: 'terminal', status: 'succeeded' });
  expect(asked[0]).toMatchObject({
    system: expect.stringContaining('Be brief.'),
    prompt: expect.stringContaining('Fix the invoice'),
  });
});

it('hears each earlier message once, and is given skills and knowledge', async () => {
  const { s, asked } = await withHermes(() => 'Noted');
  const { id, conversationId } = await s.chat('My name is Kestrel');
  await s.ended(id);
  const given = await addLibrary(s);
  await s.ended((await s.chat('Are returns free?', conversationId)).id);
  const heard = JSON.stringify(asked[1]!.messages);
  expect(['My name is Kestrel', ...given].map((text) => countIn(heard, text))).toEqual([1, 1, 1, 1]);
});

it('would forget the conversation if it were not sent the history', async () => {
  const { asked } = await withHermes(() => 'Noted');
  const headers = { authorization: `Bearer ${HERMES_KEY}` };
  for (const input of ['My name is Kestrel', 'Who am I?']) {
    const body = JSON.stringify({ input, session_id: 'one-session' });
    const started: any = await (await fetch(`${url}/v1/runs`, { method: 'POST', headers, body })).json();
    await (await fetch(`${url}/v1/runs/${started.run_id}/events`, { headers })).text();
  }
  expect(asked[1]!.messages.slice(1)).toEqual([{ role: 'user', content: 'Who am I?' }]);
  expect((await fetch(`${url}/api/sessions/one-session`, { headers })).status).toBe(200);
  expect((await fetch(`${url}/api/sessions/another`, { headers })).status).toBe(404);
});

it('runs a command that is approved, asks again for the next, and is stopped by a rejection', async () => {
  const [first, second] = [removable(folder), removable(folder)];
  const { s } = await withHermes(running(first.command, second.command));
  const id = await s.start({ input: 'Tidy up' });
  const [asked] = await s.pending(id);
  expect([asked.previews, first.isThere()]).toEqual([[{ command: first.command }], true]);
  await s.decide(asked.id, 'approve');
  expect((await s.decideNext(id, 'reject')).previews).toEqual([{ command: second.command }]);
  expect((await s.ended(id)).status).toBe('rejected');
  await until(async () => (await statusThere(id)) === 'cancelled');
  expect([first.isThere(), second.isThere()]).toEqual([false, true]);
});

it('goes on without a command that nobody answers, whose card closes before Hermes gives up', async () => {
  const { command, isThere } = removable(folder);
  const { s } = await withHermes(running(command));
  const id = await s.start({ input: 'Tidy up' });
  const [asked] = await s.pending(id);
  // Had Hermes given up by itself, it would have told its model of a time-out.
  expect((await s.ended(id, 90_000)).output).toContain('denied by user');
  expect([(await s.approval(asked.id)).status, isThere()]).toEqual(['expired', true]);
});

it('takes an approval that is given while no worker is up', async () => {
  const { command, isThere } = removable(folder);
  const { s, asked } = await withHermes(running(command));
  const id = await s.start({ input: 'Tidy up' });
  await s.pending(id);
  await world.stack.workers[0]!.kill('SIGKILL');
  await s.decideNext(id);
  await world.stack.startWorker();
  expect([(await s.ended(id)).status, isThere(), asked.length]).toEqual(['succeeded', false, 2]);
});

it('is stopped in the middle of a reply', async () => {
  const { s, asked } = await withHermes(() => ({ text: 'Let me think. ', hang: true }));
  const id = await s.start({ input: 'Think for ever' });
  await until(async () => (await callsOf(s, id))[0]?.text?.startsWith('Let me think.'));
  await s.cancel(id);
  await until(async () => (await statusThere(id)) === 'cancelled' && asked[0]!.aborted);
});

it("fails with its model's reason", async () => {
  const { s } = await withHermes(() => ({ status: 401, body: { error: { message: 'No such key' } } }));
  expect((await s.ended(await s.start({ input: 'Hello' }))).error).toEqual({
    code: 'runtime_error',
    message: expect.stringContaining('No such key'),
  });
});
