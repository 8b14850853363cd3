import { Tracker } from '../issues/tracker';
import { replay } from '../library/replaying';
import { PNG } from '../support/documents/images';
import { HERMES_KEY } from '../support/hermes-server';
import { until } from '../support/until';
import type { World } from '../support/world';
import { AGENT, callsOf, testRuntime, withHermes } from './helpers';

const it = test.concurrent;

export function hermesTests(world: World): void {
  it("is given a document's text, and an image is refused before any turn", async () => {
    const { s, hermes } = await withHermes(world, 'C');
    const start = async (name: string, content: string | Buffer) =>
      s.start({ input: 'Look', fileIds: [(await s.upload(name, content)).file] });
    expect((await s.ended(await start('a.png', PNG))).error.message).toContain(
      'A runtime cannot be given the file a.png',
    );
    const id = await start('notes.txt', 'Restart billing');
    const run = await hermes.run();
    expect(run.body.input).toMatch(/Restart billing.*Look$/s);
    run.complete('Done');
    await s.ended(id);
  });

  it('is never asked in a replay, which has the real answer or none', async () => {
    const { s, hermes, api } = await withHermes(world, 'C');
    const id = await s.start({ input: 'Restart billing' });
    (await hermes.run()).complete('Done');
    await s.ended(id);
    const posts = () => api.requests.filter(({ method }) => method === 'POST').length;
    const before = posts();
    expect(await replay(s)).toMatchObject({ same: 1 });
    const runtime = {
      kind: 'runtime',
      name: 'outside',
      type: 'hermes',
      url: api.url,
      apiKey: { secret: 'HERMES' },
    };
    await s.define([{ ...runtime, model: 'another' }]);
    expect(await replay(s)).toMatchObject({ same: 0, unknown: 1 });
    await s.define([{ ...AGENT, instructions: 'Ask first.' }]);
    expect((await replay(s)).said[0]).toContain('would give a turn to the runtime outside with other values');
    expect(posts()).toBe(before);
  });

  describe.each(['A', 'B', 'C'] as const)('generation %s', (generation) => {
    it('streams a reply with its tools, takes the output as the answer, and keeps the conversation', async () => {
      const { s, hermes } = await withHermes(world, generation);
      const { id, conversationId } = await s.chat('Hello');
      const run = await hermes.run();
      run.emit('tool.started', { tool: 'search', preview: 'invoices' });
      run.emit('tool.completed', { tool: 'search', error: false });
      run.emit('something.new', { unknown: true });
      for (const piece of ['My key is ', HERMES_KEY.slice(0, 9), HERMES_KEY.slice(9), '.']) run.say(piece);
      await until(async () => (await callsOf(s, id))[0]?.text === 'My key is [redacted].');
      run.complete('The answer');
      expect(await s.ended(id)).toMatchObject({
        output: 'The answer',
        inputTokens: 70,
        outputTokens: 30,
        costUsd: null,
      });
      expect((await callsOf(s, id))[1]).toMatchObject({
        kind: 'runtimeTool',
        name: 'search',
        status: 'succeeded',
        args: { preview: 'invoices' },
      });

      await s.chat('And then?', conversationId);
      const next = await hermes.run(1);
      const history = [
        { role: 'user', content: 'Hello' },
        { role: 'assistant', content: 'The answer' },
      ];
      expect(next.body).toEqual({
        input: 'And then?',
        session_id: run.body.session_id,
        conversation_history: generation === 'A' ? history : undefined,
      });
      expect(next.history[0]).toEqual(history[0]);
      expect(s.requests).toEqual([]);
    });

    it('hears each earlier message once, whichever engine answered it, and after losing its session', async () => {
      const { s, hermes } = await withHermes(world, generation);
      hermes.onRun = (run) => run.complete('Noted');
      const sent: string[] = [];
      let conversationId: string | undefined;
      for (const engine of ['completions', 'runs', 'runs', 'completions', 'runs', 'lost', 'runs']) {
        if (engine === 'lost') hermes.sessions.clear();
        else await s.define([{ ...AGENT, engine, model: 'small' }]);
        sent.push(`Message ${sent.length}`);
        const run = await s.chat(sent.at(-1)!, conversationId);
        conversationId = (await s.ended(run.id)).conversationId;
        if (engine === 'completions') continue;
        const { history, body } = hermes.runs.at(-1)!;
        expect(JSON.stringify([history, body.input]).match(/Message \d/g)).toEqual(sent);
      }
    });

    it('sends one approval once, and stops the provider run at a rejection', async () => {
      const { s, hermes } = await withHermes(world, generation);
      hermes.onRun = (run) => run.ask('rm -r /tmp/a').then(() => run.ask('rm -r /'));
      const id = await s.start({ input: 'Tidy up' });
      const [first] = await s.pending(id);
      expect(first).toMatchObject({
        kind: 'permission',
        summary: 'main needs permission to run a command: rm -r /tmp/a',
        previews: [{ command: 'rm -r /tmp/a' }],
      });
      const [{ seconds }] = await world.stack.sql(
        'SELECT round(extract(epoch FROM deadline - created_at))::int AS seconds FROM approvals WHERE id = $1',
        [first.id],
      );
      expect(seconds).toBe(generation === 'A' ? 54 : 290);
      await s.waiting(id);
      await s.decide(first.id, 'approve');
      await s.decideNext(id, 'reject', { comment: 'No' });
      expect(await s.ended(id)).toMatchObject({
        status: 'rejected',
        error: { message: 'Rejected by operator: No' },
      });
      const run = await hermes.run();
      await until(() => run.stops === 1);
      expect([run.answers, (await s.approval(first.id)).status]).toEqual([['once'], 'approved']);
    });

    it('does not pretend to approve what the runtime no longer waits for', async () => {
      const { s, hermes } = await withHermes(world, generation);
      hermes.onRun = (run) => run.ask('reboot');
      const id = await s.start();
      const [asked] = await s.pending(id);
      const run = await hermes.run();
      run.expireRequests();
      await s.decide(asked.id, 'approve');
      await until(async () => (await s.approval(asked.id)).status === 'expired');
      expect((await s.approval(asked.id)).comment).toBe(
        'The runtime had stopped waiting when operator approved it, so nothing was allowed.',
      );
      run.complete('I could not.');
      expect([(await s.ended(id)).output, run.answers]).toEqual(['I could not.', []]);
    });

    it('goes on by status when the stream drops, and still asks for a permission', async () => {
      const { s, hermes } = await withHermes(world, generation);
      const id = await s.start();
      const run = await hermes.run();
      run.say('One. ');
      await until(async () => (await callsOf(s, id))[0]?.text === 'One. ');
      run.dropStream();
      run.say('Two. ');
      const answered = run.ask('reboot');
      const [asked] = await s.pending(id);
      // The oldest builds do not say in their status what is asked.
      expect(asked.message).toContain(generation === 'A' ? 'did not say which' : 'It is dangerous');
      if (generation === 'C') expect((await callsOf(s, id))[0].text).toBe('One. Two. ');
      await s.decide(asked.id, 'approve');
      await answered;
      run.complete('Done');
      expect([(await s.ended(id)).output, hermes.runs.length]).toEqual(['Done', 1]);
    });

    it('waits for room at the cap', async () => {
      const { s, hermes } = await withHermes(world, generation);
      hermes.full = true;
      hermes.onRun = (run) => run.complete('At last');
      const id = await s.start();
      await until(async () => hermes.refusals >= 2 && (await s.read(id)).waitingFor[0]?.kind === 'runtime');
      hermes.full = false;
      expect((await s.ended(id)).visits).toMatchObject([
        { attempt: 1, output: 'At last', calls: [{ sends: 1 }] },
      ]);
    });

    it('ends with the reason when the gateway restarts, and never starts the run again', async () => {
      const { s, hermes } = await withHermes(world, generation);
      await s.define([
        {
          name: 'flow',
          steps: [{ id: 'do', agent: 'main', prompt: 'Go', retry: { attempts: 3, delay: '10ms' } }],
        },
      ]);
      const id = await s.start({ name: 'flow' });
      await (await hermes.run()).attached();
      hermes.restart();
      const message = expect.stringContaining(
        generation === 'A' ? 'no longer knows the run' : 'interrupted: The gateway restarted',
      );
      expect((await s.ended(id)).error).toEqual({ code: 'lost', message });
      await expect(s.retry(id)).rejects.toThrow(/outside/);
      expect(hermes.runs).toHaveLength(1);
    });
  });

  it.each(['B', 'C'] as const)(
    'repeats a start whose reply is lost under its key, in generation %s',
    async (generation) => {
      const { s, hermes } = await withHermes(world, generation);
      hermes.losesReply = () => true;
      hermes.onRun = (run) => run.complete('Once');
      expect([(await s.ended(await s.start())).output, hermes.runs.length]).toEqual(['Once', 1]);
    },
  );

  it.each([
    ['approve', { output: 'Again' }, 2],
    ['takeAsDone', { status: 'succeeded' }, 1],
    ['reject', { error: { code: 'unknown_outcome' } }, 1],
  ])('asks about a start in doubt where there are no keys, and obeys %s', async (decision, end, runs) => {
    const { s, hermes } = await withHermes(world, 'A');
    hermes.losesReply = () => hermes.runs.length === 1;
    hermes.onRun = (run) => run.complete('Again');
    const id = await s.start();
    const [asked] = await s.pending(id);
    expect([asked.kind, hermes.runs.length]).toEqual(['unknownOutcome', 1]);
    await s.decide(asked.id, decision);
    expect(await s.ended(id)).toMatchObject(end);
    expect(hermes.runs).toHaveLength(runs);
  });

  it('asks when the repeat of a start is refused, and records a start in doubt as unknown', async () => {
    const { s, hermes } = await withHermes(world, 'B');
    hermes.losesReply = () => s.secret('HERMES', 'a-rotated-key').then(() => true);
    const id = await s.start();
    expect(await s.pending(id)).toMatchObject([
      { kind: 'unknownOutcome', message: expect.stringContaining('refused the API key') },
    ]);
    await s.cancel(id);
    expect([(await callsOf(s, id))[0].status, hermes.runs.length]).toEqual(['unknown', 1]);
  });

  it('gives no approval to a request that a stalled stream has hidden', async () => {
    const { s, hermes } = await withHermes(world, 'A');
    hermes.onRun = (run) => run.ask('ls');
    const id = await s.start();
    const [seen] = await s.pending(id);
    const run = await hermes.run();
    run.expireRequests();
    run.stall();
    void run.ask('rm -r /');
    await s.decide(seen.id, 'approve');
    expect((await s.pending(id))[0].message).toContain('did not say which');
    expect([(await s.approval(seen.id)).status, run.answers]).toEqual(['expired', []]);
  });

  it('keeps a request open through the replay of older events', async () => {
    const { s, hermes } = await withHermes(world, 'C');
    const id = await s.start();
    const run = await hermes.run();
    await run.attached();
    run.stall();
    run.emit('tool.started', { tool: 'search' });
    run.emit('tool.completed', { tool: 'search' });
    void run.ask('reboot').then(run.complete);
    const [asked] = await s.pending(id);
    run.dropStream();
    await until(async () => (await callsOf(s, id)).length === 3);
    await s.decide(asked.id, 'approve');
    expect((await s.ended(id)).output).toBe('once');
  });

  it('refuses a request that nobody answers before the runtime would, and the agent goes on', async () => {
    const { s, hermes } = await withHermes(world, 'B', { approvalTimeout: '2s' });
    hermes.onRun = (run) => run.ask('reboot').then(run.complete);
    const id = await s.start();
    expect((await s.ended(id)).output).toBe('deny');
    expect((await s.gql('{ approvals(closed: true) { nodes { status } } }')).approvals.nodes).toEqual([
      { status: 'expired' },
    ]);
  });

  it("stops the provider run at Stop and at a step's time-out, which does not count the wait for a person", async () => {
    const { s, hermes } = await withHermes(world, 'C');
    const stopped = await s.start();
    await (await hermes.run()).attached();
    await s.cancel(stopped);
    await until(() => hermes.runs[0]!.stops === 1);

    await s.define([
      {
        name: 'flow',
        steps: [{ id: 'do', agent: 'main', prompt: 'Go', timeout: '10s', retry: { attempts: 2 } }],
      },
    ]);
    hermes.onRun = (run) => run.ask('reboot');
    const id = await s.start({ name: 'flow' });
    await s.pending(id);
    // The workflow's timer has gone off, and found the run waiting.
    const history = () => world.stack.temporal.workflow.getHandle(id).fetchHistory();
    await until(async () => {
      const events = (await history()).events ?? [];
      const fired = events.findIndex((event) => event.timerFiredEventAttributes);
      return fired >= 0 && events.slice(fired).some((event) => event.timerStartedEventAttributes);
    });
    await s.decideNext(id);
    expect((await s.ended(id)).error.code).toBe('timeout');
    await until(() => hermes.runs[1]!.stops === 1);
    expect(hermes.runs.map(({ answers }) => answers)).toEqual([[], ['once']]);
  });

  it('serves a step with a schema, asks again in the same session, and retries a reported failure', async () => {
    const { s, hermes } = await withHermes(world, 'C');
    const replies = [undefined, 'No idea', '{"ok":true}'];
    hermes.onRun = (run) => {
      const reply = replies.shift();
      return reply ? run.complete(reply) : run.end('failed', { error: 'Overloaded' });
    };
    const step = {
      id: 'do',
      agent: 'main',
      prompt: 'Go',
      schema: { type: 'object' },
      retry: { attempts: 2, delay: '10ms' },
      stop: { when: 'it is ok' },
    };
    s.answer(() => '{"holds":true,"reason":"It says so"}');
    await s.define([{ name: 'flow', steps: [step] }]);
    expect(await s.ended(await s.start({ name: 'flow' }))).toMatchObject({
      status: 'succeeded',
      output: { ok: true },
    });
    const [, second, third] = hermes.runs.map(({ body }) => body);
    expect(third).toMatchObject({
      session_id: second.session_id,
      input: expect.stringContaining('it is not JSON'),
    });
  });

  it('keeps a run on the engine that it began with, and gives the next turn the new one', async () => {
    const { s, hermes } = await withHermes(world, 'C');
    const { id, conversationId } = await s.chat('First');
    const run = await hermes.run();
    await s.define([{ ...AGENT, engine: 'completions', model: 'small' }]);
    run.complete('From Hermes');
    expect((await s.ended(id)).output).toBe('From Hermes');
    expect((await s.ended((await s.chat('Second', conversationId)).id)).output).toBe('ok');
    expect(s.requests[0]!.messages.map(({ content }) => content)).toEqual(['First', 'From Hermes', 'Second']);
  });

  it('is left alone by the watchdog while it is blocked, and is stopped once it falls silent', async () => {
    const { s, hermes } = await withHermes(world, 'C');
    await s.define([{ ...AGENT, limits: { staleAfter: '8s' } }]);
    hermes.onRun = (run) => run.ask('reboot');
    const { run } = await new Tracker(s).create({ assignee: 'main' });
    await s.pending(run.id);
    const history = () => world.stack.temporal.workflow.getHandle(run.id).fetchHistory();
    await until(async () => (await history()).events?.some((event) => event.timerFiredEventAttributes));
    await s.decideNext(run.id);
    expect((await s.ended(run.id)).error.code).toBe('stale');
    await until(() => hermes.runs[0]!.stops === 1);
    expect(hermes.runs[0]!.answers).toEqual(['once']);
  });

  it('refuses what it could not enforce, and untrusted runs', async () => {
    const { s, hermes } = await withHermes(world, 'C');
    const step = { id: 'do', agent: 'main', prompt: 'Go' };
    await expect(s.define([{ ...AGENT, webhookUrl: 'https://agent.example' }])).rejects.toThrow(
      /same work twice/,
    );
    await s.define([{ name: 'capped', limits: { spendUsd: 1 }, steps: [step] }]);
    await expect(s.start({ name: 'capped' })).rejects.toThrow(/cannot be enforced/);
    await s.define([{ name: 'watched', steps: [{ ...step, approval: { eachCall: true } }] }]);
    const watched = await s.start({ name: 'watched' });
    await s.decideNext(watched);
    expect((await s.ended(watched)).error.message).toContain('without asking Forge');
    await s.define([{ name: 'unreviewed', steps: [step] }], (await s.person('builder')).key);
    expect((await s.ended(await s.start({ name: 'unreviewed' }))).error.code).toBe('not_allowed');
    await s.define([{ kind: 'budget', name: 'all', spendUsd: 5, per: 'day' }]);
    expect((await s.ended(await s.start())).error.message).toMatch(
      /The budget all .* a runtime makes its own/,
    );
    expect(hermes.runs).toEqual([]);
  });

  it('is tested without starting a run, and says when its key is wrong', async () => {
    const { s, hermes } = await withHermes(world, 'A');
    expect((await testRuntime(s)).found).toContain('keeps no idempotency keys');
    await s.secret('HERMES', 'another-key');
    expect((await testRuntime(s)).error).toContain('It refused the API key');
    expect(hermes.runs).toEqual([]);
  });
}
