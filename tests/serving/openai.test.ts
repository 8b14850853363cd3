import OpenAI from 'openai';
import type { SceneOptions } from '../support/scene';
import { gate, useWorld } from '../support/world';

const world = useWorld();
const ask = { model: 'main', messages: [{ role: 'user' as const, content: 'Hi' }] };
const clientOf = (apiKey: string) => new OpenAI({ baseURL: `${world.stack.url}/v1`, apiKey });

async function open(main: object = {}, options: SceneOptions = {}) {
  const s = await world.scene(options);
  await s.define([{ kind: 'agent', ...main }]);
  return { s, client: clientOf(s.key) };
}

it.concurrent('lists what the key can run', async () => {
  const { s } = await open();
  await s.define([
    { kind: 'agent', name: 'hidden', visibility: 'private' },
    { kind: 'agent', name: 'helper', role: 'utility' },
    { name: 'flow', steps: [{ id: 'a', wait: '1s' }] },
  ]);
  const [member, viewer] = [
    clientOf((await s.person('member')).key),
    clientOf((await s.person('viewer')).key),
  ];
  expect((await member.models.list()).data.map(({ id }) => id)).toEqual(['flow', 'main']);
  expect(await member.models.retrieve('main')).toMatchObject({ id: 'main', object: 'model' });
  expect((await viewer.models.list()).data).toEqual([]);
  await expect(viewer.chat.completions.create(ask)).rejects.toBeInstanceOf(OpenAI.PermissionDeniedError);
  await expect(member.chat.completions.create({ ...ask, model: 'hidden' })).rejects.toMatchObject({
    status: 404,
    code: 'model_not_found',
  });
  await expect(clientOf('wrong').models.list()).rejects.toMatchObject({
    status: 401,
    code: 'invalid_api_key',
  });
  await expect(member.embeddings.create({ model: 'main', input: 'a' })).rejects.toMatchObject({
    status: 404,
    code: 'unknown_url',
  });
});

it.concurrent('takes what real clients send, as an ordinary run of their own', async () => {
  const { s, client } = await open(
    { instructions: 'Serve {{shop}}.', variables: { shop: {} } },
    { model: () => 'Four.' },
  );
  const { data, response } = await client.chat.completions
    .create({
      model: 'main',
      ...{
        temperature: 0.2,
        n: 1,
        max_tokens: 9,
        user: 'u',
        tools: [],
        metadata: { shop: 'Acme', trace: 'x' },
      },
      messages: [
        { role: 'developer', content: [{ type: 'text', text: 'Be brief.' }] },
        {
          role: 'user',
          content: [
            { type: 'text', text: 'One and one?' },
            { type: 'image_url', image_url: { url: 'data:,' } },
          ],
        },
        {
          role: 'assistant',
          content: null,
          tool_calls: [{ id: 'c', type: 'function', function: { name: 'add', arguments: '{}' } }],
        },
        { role: 'tool', tool_call_id: 'c', content: '2' },
        { role: 'assistant', content: 'Two.' },
        {
          role: 'user',
          content: [
            { type: 'text', text: 'Twice' },
            { type: 'text', text: 'that?' },
          ],
        },
      ],
    })
    .withResponse();
  expect(data).toMatchObject({
    choices: [{ message: { role: 'assistant', content: 'Four.' }, finish_reason: 'stop' }],
    usage: { prompt_tokens: 10, total_tokens: 15 },
  });
  expect(s.requests[0]!.system).toMatch(/^Serve Acme\.[^]*Be brief\./);
  expect(s.requests[0]!.messages.slice(1).map(({ content }) => content)).toEqual([
    'One and one?\n[image_url left out]',
    'A tool gave: 2',
    'Two.',
    'Twice\nthat?',
  ]);
  const id = response.headers.get('x-forge-run-id')!;
  expect((await s.read(id)).output).toBe('Four.');
  await expect(s.read(id, { key: (await s.person('builder')).key })).rejects.toMatchObject({
    code: 'NOT_FOUND',
  });
  await expect(client.chat.completions.create(ask)).rejects.toMatchObject({
    status: 400,
    message: expect.stringContaining('shop'),
  });
  await expect(client.chat.completions.create({ ...ask, messages: [] })).rejects.toMatchObject({
    status: 400,
    param: 'messages',
    type: 'invalid_request_error',
  });
  const unanswerable = [
    [...ask.messages, { role: 'assistant', content: 'Well,' }],
    Array(5001).fill(ask.messages[0]),
  ];
  for (const messages of unanswerable)
    await expect(client.chat.completions.create({ ...ask, messages })).rejects.toMatchObject({
      status: 400,
      param: 'messages',
    });
  const picture = [
    { role: 'user' as const, content: [{ type: 'image_url' as const, image_url: { url: 'data:,' } }] },
  ];
  await expect(client.chat.completions.create({ ...ask, messages: picture })).rejects.toThrow(
    'takes only text',
  );
});

it.concurrent(
  'streams the words as they come, once each though the model is cut off, and then the usage',
  async () => {
    const heard = gate();
    const { s, client } = await open();
    async function* opening() {
      yield 'Hello, ';
      await heard;
    }
    s.answer(() =>
      s.requests.length === 1 ? { chunks: opening(), cut: true } : { chunks: ['Hel', 'lo, ', 'world.'] },
    );
    const stream = client.chat.completions
      .stream({ ...ask, stream_options: { include_usage: true } })
      .on('content', () => heard.open());
    expect(await stream.finalChatCompletion()).toMatchObject({
      choices: [{ message: { content: 'Hello, world.' }, finish_reason: 'stop' }],
      usage: { completion_tokens: 5 },
    });
  },
);

it.concurrent('runs once for an Idempotency-Key, and once for a failure', async () => {
  const { s, client } = await open();
  const keyed = { headers: { 'Idempotency-Key': 'once' } };
  const [first, second] = await Promise.all([1, 2].map(() => client.chat.completions.create(ask, keyed)));
  expect([second, s.requests.length]).toEqual([first, 1]);
  await expect(
    client.chat.completions.create({ ...ask, messages: [{ role: 'user', content: 'Other' }] }, keyed),
  ).rejects.toMatchObject({ status: 409 });
  await expect(
    client.chat.completions.create({ ...ask, metadata: { order: '2' } }, keyed),
  ).rejects.toMatchObject({ status: 409 });
  s.answer(() => ({ status: 400 }));
  await expect(client.chat.completions.create(ask)).rejects.toMatchObject({
    status: 500,
    code: 'model_error',
    type: 'server_error',
  });
  await expect(client.chat.completions.stream(ask).finalContent()).rejects.toThrow('Scripted failure 400');
  expect(s.requests).toHaveLength(3);
});

it.concurrent('says that a run has paused for approval, with a link, and carries on', async () => {
  const { s, client } = await open(
    { steps: [{ id: 'pay', tool: 'billing/pay', approval: true }] },
    { tools: { pay: () => 'paid' } },
  );
  const keyed = { headers: { 'Idempotency-Key': 'pay' } };
  const { id, choices } = await client.chat.completions.create(ask, keyed);
  const runId = id.replace('chatcmpl-', '');
  const [approval] = await s.pending(runId);
  expect(choices[0]!.message.content).toContain(`${world.stack.url}/inbox/${approval.id}`);
  expect(await client.chat.completions.stream(ask, keyed).finalContent()).toBe(choices[0]!.message.content);
  await s.decide(approval.id, 'approve');
  expect((await client.chat.completions.create(ask, keyed)).choices[0]!.message.content).toBe('paid');
  expect(s.billing.calls).toHaveLength(1);
});
