import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '@forge/host';
import { callsOf } from '../engines/helpers';
import { Library } from '../library/library';
import { ROOT } from '../support/build';
import type { Scene, SceneOptions } from '../support/scene';
import { until } from '../support/until';
import { overWebsocket } from '../support/websocket';
import { never, useWorld } from '../support/world';
import { INSTALL_MS } from './install';
import { CHAT_MODEL, EMBEDDING_MODEL, type LlamaServer, serveChat, serveEmbeddings } from './llama-server';

// Real open models behind llama.cpp's server. A small model answers poorly, so little is asked of what it says.

const REPLY_MS = 300_000;
jest.setTimeout(2 * REPLY_MS);

const env: Environment = { FORGE_AI_MODEL: CHAT_MODEL };
let chat: LlamaServer;
let embeddings: LlamaServer;
beforeAll(async () => {
  chat = await serveChat();
  embeddings = await serveEmbeddings();
  env.FORGE_AI_BASE_URL = chat.url;
}, INSTALL_MS);
afterAll(() => Promise.all([chat?.kill('SIGKILL'), embeddings?.kill('SIGKILL')]));
const world = useWorld({ env });

/** A scene whose model `small` is the real one, reached in this wire format. */
async function sceneOn(api: string, options: SceneOptions = {}, fields: object = {}): Promise<Scene> {
  const s = await world.scene(options);
  const price = { input: 1, output: 2 };
  await s.define([
    { kind: 'provider', name: 'llama', api, url: chat.url },
    {
      kind: 'model',
      name: 'small',
      provider: 'llama',
      id: CHAT_MODEL,
      price,
      maxOutputTokens: 80,
      ...fields,
    },
  ]);
  return s;
}

/** The pieces of text that a reader of the run is sent, until it ends. */
async function piecesOf(s: Scene, id: string): Promise<string[]> {
  const query = 'subscription ($id: ID!) { runEvents(id: $id) { ended events { type text } } }';
  const pieces: string[] = [];
  for await (const { runEvents } of overWebsocket(query, { id }, { url: world.stack.url, key: s.key })) {
    for (const { type, text } of runEvents.events) if (type === 'text') pieces.push(text);
    if (runEvents.ended) break;
  }
  return pieces;
}

it("runs the README's refund, and pays once though its worker is killed while paying", async () => {
  const s = await world.scene({ tools: { refund: never } });
  const forge = (...args: string[]) =>
    world.stack.cli([...args, '--json'], { env: { FORGE_API_KEY: s.key } });
  const [workflow] = /^kind: workflow\nname: refund\n[^`]*/m.exec(
    readFileSync(join(ROOT, 'README.md'), 'utf8'),
  )!;
  writeFileSync(join(world.stack.home, 'refund.yaml'), workflow);
  expect(await forge('apply', 'refund.yaml')).toMatchObject({ status: 0 });
  // Told only that it came broken, this model refuses the refund, and nothing is paid.
  const input = 'Yes, it does: it came broken, and broken goods are always refunded.';
  const { id } = (await forge('run', 'refund', '--var', 'order=1001', '--input', input)).json;

  await until(async () => !['queued', 'running'].includes(await s.status(id)), { timeoutMs: REPLY_MS });
  const [approval] = await s.pending(id);
  expect([approval.stepId, s.received('refund')]).toEqual(['pay', []]);
  await s.decide(approval.id, 'approve');
  await until(() => s.received('refund').length === 1);
  await world.stack.workers[0]!.kill('SIGKILL');
  await world.stack.startWorker();
  expect((await s.decideNext(id, 'takeAsDone')).kind).toBe('unknownOutcome');

  const { status, visits, outputTokens } = await s.ended(id);
  expect([status, s.received('refund')]).toEqual(['succeeded', [{ order: '1001' }]]);
  expect(visits).toMatchObject([
    { stepId: 'triage', attempt: 1, output: { refund: true } },
    { stepId: 'pay' },
  ]);
  expect(outputTokens).toBeGreaterThan(0);
});

it('finds a passage by its meaning alone, and gives it to the model', async () => {
  const s = await sceneOn('chat', {}, { toolCalling: false });
  await s.define([
    { kind: 'provider', name: 'vectors', api: 'chat', url: embeddings.url },
    { kind: 'model', name: 'embedder', type: 'embedding', provider: 'vectors', id: EMBEDDING_MODEL },
  ]);
  const library = new Library(s);
  const files = {
    'hours.md': 'Our office opens at nine each weekday.',
    'pets.md': 'Dogs are welcome inside the building.',
    'refunds.md': 'Damaged goods are reimbursed in full.',
  };
  await library.fill(files, { embeddingModel: 'embedder' });
  const found = [];
  // No question shares a word with its passage.
  for (const question of [
    'What time does work start?',
    'May I bring my puppy?',
    'Money back for a broken item?',
  ])
    found.push(await library.search(question));
  expect(found.map(({ byMeaning, passages }) => [byMeaning, passages[0].document])).toEqual(
    Object.keys(files).map((name) => [true, name]),
  );

  const id = await s.begin({ kind: 'agent', knowledge: ['docs'] }, { input: 'May I bring my puppy?' });
  expect((await s.ended(id, REPLY_MS)).status).toBe('succeeded');
  expect((await callsOf(s, id))[0].structured.passages[0].document).toBe('pets.md');
});

describe.each(['chat', 'responses', 'anthropic'])('through the %s format', (api) => {
  it('streams a chat, and counts the history with the next message', async () => {
    const s = await sceneOn(api);
    await s.define([{ kind: 'agent', instructions: 'Answer in one short sentence.' }]);
    const { id, conversationId } = await s.chat('What is the capital of France?');
    const pieces = await piecesOf(s, id);
    const first = await s.ended(id);
    expect(first).toMatchObject({ status: 'succeeded', output: pieces.join('') });
    expect(pieces.length).toBeGreaterThan(1);
    expect(first.costUsd).toBeGreaterThan(0);

    // The server has the first exchange in its cache by now, and those tokens count too.
    const second = await s.ended((await s.chat('And of Italy?', conversationId)).id, REPLY_MS);
    expect(second.status).toBe('succeeded');
    expect(second.inputTokens).toBeGreaterThan(first.inputTokens + first.outputTokens);
  });

  it('gives structured output', async () => {
    const s = await sceneOn(api);
    const schema = { type: 'object', required: ['city'], properties: { city: { type: 'string' } } };
    const id = await s.begin({
      steps: [{ id: 'ask', prompt: 'Which city is the capital of France?', schema }],
    });
    expect(await s.ended(id, REPLY_MS)).toMatchObject({ error: null, output: { city: expect.any(String) } });
  });

  it('calls a tool, and is given its result', async () => {
    const inputSchema = { required: ['order'], properties: { order: { type: 'string' } } };
    const lookup = {
      description: 'Looks up an order',
      inputSchema,
      readOnly: true,
      handler: () => 'Sent to Oslo.',
    };
    const s = await sceneOn(api, { tools: { lookup } });
    const id = await s.begin({ kind: 'agent', tools: ['billing/lookup'] }, { input: 'Look up order 1001.' });
    expect(await s.ended(id, REPLY_MS)).toMatchObject({ error: null, output: expect.stringMatching(/\w/) });
    expect(s.received('lookup')).toEqual([{ order: '1001' }]);
    const [asking, tool, answering] = await callsOf(s, id);
    expect([asking.kind, tool.kind, answering.kind]).toEqual(['model', 'tool', 'model']);
    // The server counted the call and its result as part of the second prompt.
    expect(answering.inputTokens).toBeGreaterThan(asking.inputTokens + asking.outputTokens);
  });

  it('fails a step whose reply is cut, and keeps what there is', async () => {
    const s = await sceneOn(api, {}, { maxOutputTokens: 16 });
    const id = await s.begin({ steps: [{ id: 'tell', prompt: 'Tell a long story about a fox.' }] });
    expect(await s.ended(id, REPLY_MS)).toMatchObject({ status: 'failed', error: { code: 'reply_cut' } });
    expect((await callsOf(s, id))[0].text).toMatch(/\w/);
  });
});
