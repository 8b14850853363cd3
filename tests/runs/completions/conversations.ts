import { until } from '../../support/until';
import { never, type World } from '../../support/world';
import { agent } from './helpers';

const it = test.concurrent;

export function conversations(world: World): void {
  it('answers "hi" after a stop during a long tool call', async () => {
    const s = await world.scene({
      tools: { slow: never },
      model: ({ prompt }) => (prompt === 'hi' ? 'hello' : { toolCalls: [{ name: 'slow' }] }),
    });
    await s.define([agent]);
    const first = await s.chat('work');
    await until(() => s.billing.calls.length === 1);
    await expect(s.chat('hi', first.conversationId)).rejects.toMatchObject({ code: 'CONFLICT' });
    await s.cancel(first.id);

    expect((await s.ended((await s.chat('hi', first.conversationId)).id)).output).toBe('hello');
    const { messages } = s.requests.at(-1)!;
    expect(messages.map(({ role }) => role)).toEqual(['user', 'assistant', 'tool', 'assistant', 'user']);
    expect(messages[2]!.tool_call_id).toBe(messages[1]!.tool_calls![0]!.id);
    await until(() => s.billing.calls[0]!.signal.aborted);
  });

  it('takes a message once for each idempotency key, however the repeats race', async () => {
    const s = await world.scene({ model: never });
    await s.define([{ kind: 'agent' }]);
    const query = `mutation ($key: String, $to: ID) {
      sendMessage(name: "main", message: "hi", idempotencyKey: $key, conversationId: $to) { id conversationId } }`;
    const send = async (variables: object, key = s.key) =>
      (await s.gql(query, variables, { key })).sendMessage;
    const thrice = async (variables: object) => {
      const [first, ...repeats] = await Promise.all([1, 2, 3].map(() => send(variables)));
      expect([...repeats, await send(variables)]).toEqual([first, first, first]);
      await s.cancel(first.id);
      return first;
    };
    const { conversationId } = await thrice({ key: 'a' });
    await thrice({ key: 'b', to: conversationId });
    const { conversations, runs } = await s.gql('{ conversations { nodes { id } } runs { nodes { id } } }');
    expect([conversations.nodes.length, runs.nodes.length]).toEqual([1, 2]);
    await expect(send({ key: 'a' }, (await s.person('admin')).key)).rejects.toMatchObject({
      code: 'CONFLICT',
    });
  });

  it('keeps its history, and belongs to the person who had it', async () => {
    const s = await world.scene({ model: ({ messages }) => `${messages.length} so far` });
    const [talker, other] = await Promise.all([s.person('member'), s.person('builder')]);
    await s.define([{ steps: [{ id: 'reply', prompt: '{{input}} {{lastRun}}' }] }]);
    const first = await s.chat('one', undefined, { key: talker.key });
    await s.ended(first.id);
    const second = await s.chat('two', first.conversationId, { key: talker.key });
    expect((await s.ended(second.id)).output).toBe('3 so far');

    await expect(s.read(first.id, { key: other.key })).rejects.toMatchObject({ code: 'NOT_FOUND' });
    await expect(s.chat('me too', first.conversationId, { key: other.key })).rejects.toMatchObject({
      code: 'NOT_FOUND',
    });
    await s.ended(await s.start({ input: 'mine' }, { key: other.key }));
    expect(s.prompts.at(-1)).toBe('mine ');
  });
}
