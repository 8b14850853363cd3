import { until } from '../../support/until';
import { overWebsocket } from '../../support/websocket';
import { gate, type World } from '../../support/world';

const it = test.concurrent;

export function eventLog(world: World): void {
  const EVENTS = `subscription ($id: ID!, $after: String) {
    runEvents(id: $id, after: $after) { cursor ended events { seq type call status text } } }`;

  it('gives a reader who reloads at token 50 of 200 the rest, with no gap and no repeat', async () => {
    const tokens = Array.from({ length: 200 }, (_, index) => `t${index} `);
    const reloaded = gate();
    async function* chunks() {
      yield* tokens.slice(0, 50);
      await reloaded;
      yield* tokens.slice(50);
    }
    const s = await world.scene({ model: () => ({ chunks: chunks() }) });
    const id = await s.begin({ kind: 'agent' });
    const page = await until(async () => {
      const run = await s.read(id);
      return run.visits[0]?.calls[0]?.text === tokens.slice(0, 50).join('') && run;
    });

    const events = [];
    for await (const { runEvents } of overWebsocket(
      EVENTS,
      { id, after: page.cursor },
      { url: world.stack.apis[1]!.url, key: s.key },
    )) {
      events.push(...runEvents.events);
      reloaded.open();
    }
    expect(page.visits[0].calls[0].text + events.map(({ text }) => text ?? '').join('')).toBe(
      tokens.join(''),
    );
    expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => Number(page.cursor) + 1 + index));
    expect(events.at(-1)).toMatchObject({ type: 'run.status', status: 'succeeded' });
  });

  it('replaces half an answer when its stream is cut', async () => {
    const s = await world.scene();
    s.answer(() => (s.requests.length === 1 ? { text: 'half', cut: true } : 'whole'));
    const { id, output } = await s.run({ kind: 'agent' });
    const { runLog } = await s.gql(`{ runLog(id: "${id}") { ended events { call status text } } }`);
    const ofCalls = runLog.events
      .filter(({ call }: any) => call)
      .map(({ call, status, text }: any) => `${call} ${status ?? text}`);
    expect(ofCalls).toEqual(['1 started', '1 half', '1 failed', '2 started', '2 whole', '2 succeeded']);
    expect([output, runLog.ended]).toEqual(['whole', true]);
  });

  it('wakes a list only for what its reader can see, and ends when access does', async () => {
    const s = await world.scene();
    const member = await s.person('member');
    const ask = { id: 'ask', approval: { approvers: ['member'] } };
    await s.define([
      { name: 'hidden', visibility: 'private', steps: [{ id: 'ask', approval: true }] },
      { steps: [ask] },
    ]);
    const options = { url: world.stack.url, key: member.key };
    const changes = overWebsocket('subscription { approvalsChanged { inboxCount } }', {}, options);
    const next = async () => (await changes.next()).value.approvalsChanged.inboxCount;
    const runsRevision = async () => {
      for await (const { runsChanged } of overWebsocket(
        'subscription { runsChanged { revision } }',
        {},
        options,
      ))
        return runsChanged.revision;
    };
    expect(await next()).toBe(0);
    const before = await runsRevision();

    await s.pending(await s.start({ name: 'hidden' }));
    expect(await runsRevision()).toBe(before);
    await s.start();
    expect(await next()).toBe(1);
    expect(await runsRevision()).not.toBe(before);

    await s.gql(`mutation { removeMember(userId: "${member.userId}") }`);
    await expect(next()).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
  });
}
