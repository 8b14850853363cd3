import { WAKE_SIGNAL } from '@forge/domain';
import { stored } from '../console/actions';
import { refusal } from '../issues/tracker';
import { Library, scholar } from '../library/library';
import { until } from '../support/until';
import { gate, type World } from '../support/world';
import { agent, call, embed, Forge, notesOf, propose, schedule, tableOf } from './forge';

const trigger = (kind: string, name: string, action: string, to?: string) =>
  call('change_trigger', { kind, name, action, to });
const CASES = { name: 'main', cases: [{ input: 'Hi', expected: 'ok' }] };

export function puttingToUse(world: World): void {
  test.concurrent('an embed is created, changed and revoked, each with its review', async () => {
    const s = await world.scene();
    await s.define([agent('main')]);
    const forge = new Forge(world, s);
    const made = await forge.does(propose({ ...embed, greeting: 'Hello', starters: ['Prices?'] }));
    expect(tableOf(made)).toMatchObject({
      ...{
        'Allowed sites': [null, 'example.com'],
        Greeting: [null, 'Hello'],
        'Starter prompts': [null, 'Prices?'],
      },
      ...{
        Limits: [null, expect.stringContaining('20 messages')],
        Theme: [null, expect.stringContaining('#4f46e5')],
      },
    });
    const key = /embed\/(.*?)\/loader/.exec(made.card.snippet)![1]!;
    const revokedAt = async () =>
      (await s.gql('{ definition(kind: embed, name: "help") { embed { revokedAt } } }')).definition.embed
        .revokedAt;
    expect([made.card.path, made.told.includes(key)]).toEqual(['/embeds/help', false]);

    const stale = await forge.review(propose({ ...embed, greeting: 'Mine' }));
    await s.define([{ ...embed, greeting: 'Theirs' }]);
    expect(notesOf(await forge.look(stale.id))).toContain('has changed');
    expect((await forge.allow(stale)).card.type).toBe('refused');
    const changed = await forge.does(propose({ ...embed, greeting: 'Mine' }));
    expect([tableOf(changed).Greeting, changed.card.snippet]).toEqual([['Theirs', 'Mine'], undefined]);

    const revoke = call('revoke_embed', { name: 'help' });
    const asked = await forge.review(revoke);
    expect([notesOf(asked), await revokedAt()]).toEqual([
      expect.stringMatching(/Every site.*cannot be undone/),
      null,
    ]);
    await forge.allow(asked);
    expect(await revokedAt()).not.toBeNull();
    expect(notesOf(await forge.does(revoke))).toContain('revoking it again changes nothing');
    const late = await forge.does(propose({ ...embed, greeting: 'Late' }));
    expect([notesOf(late), late.card.type]).toEqual([
      expect.stringContaining('a revoked embed cannot be changed'),
      'refused',
    ]);
    expect((await stored(s, 'help', 'embed')).version).toBe(3);
  });

  test.concurrent(
    'a schedule is created, changed, paused, resumed and deleted, and says whose it becomes',
    async () => {
      const s = await world.scene();
      await s.define([agent('main')]);
      const ada = await s.person('builder');
      const [forge, adas] = [new Forge(world, s), new Forge(world, s, { key: ada.key })];
      const standing = async () =>
        (await s.gql('{ trigger(kind: schedule, name: "nightly") { pausedAt owner { name } } }')).trigger;
      const told = { ...schedule, timezone: 'Asia/Tokyo', notify: [ada.email] };

      const made = await forge.does(propose(told));
      expect(tableOf(made)).toMatchObject({
        When: [null, expect.stringContaining('02:30')],
        'Next runs': [null, expect.stringMatching(/^(.*02:30:00 GMT\+9\n?){3}$/)],
        Notify: [null, `${ada.email} (failed, waiting)`],
      });
      expect(made.card.path).toBe('/agents/main/triggers');
      expect(await adas.ask([propose(schedule)])).toEqual([
        expect.stringContaining("cannot remove a schedule's notification list"),
      ]);

      const stale = await adas.review(propose({ ...told, cron: '0 9 * * 1' }));
      expect(notesOf(stale)).toContain('Saving makes you the owner');
      await s.define([{ ...told, cron: '0 8 * * *' }]);
      expect(notesOf(await adas.look(stale.id))).toContain('has changed');
      expect((await adas.allow(stale)).card.type).toBe('refused');
      const overtaken = await adas.review(propose({ ...told, cron: '0 9 * * 1' }));
      await s.gql('mutation { pauseTrigger(kind: schedule, name: "nightly") { name } }');
      expect((await adas.allow(overtaken)).card.type).toBe('refused');
      await s.gql('mutation { resumeTrigger(kind: schedule, name: "nightly") { name } }');

      const pausing = await forge.review(
        call('get_definition', { kind: 'schedule', name: 'nightly' }),
        trigger('schedule', 'nightly', 'pause'),
      );
      expect([tableOf(pausing).State, (await standing()).pausedAt]).toEqual([['Active', 'Paused'], null]);
      await forge.allow(pausing);
      expect((await standing()).pausedAt).not.toBeNull();
      expect(notesOf(await adas.does(trigger('schedule', 'nightly', 'resume')))).toContain(
        'Resuming makes you the owner',
      );
      expect(await standing()).toEqual({ pausedAt: null, owner: { name: ada.name } });
      expect(notesOf(await forge.does(trigger('schedule', 'nightly', 'delete')))).toContain(
        'Its run history goes with it',
      );
      await expect(standing()).rejects.toMatchObject(refusal('NOT_FOUND'));
    },
  );

  test.concurrent(
    'a webhook is paused, resumed, renamed and deleted, and keeps its address until then',
    async () => {
      const s = await world.scene();
      await s.define([agent('main')]);
      const { url } = (
        await s.gql('mutation ($d: JSON!) { createWebhook(definition: $d) { url } }', {
          d: { name: 'hook', target: 'main' },
        })
      ).createWebhook;
      const forge = new Forge(world, s);
      const takes = [];
      for (const [name, action] of [
        ['hook', 'pause'],
        ['hook', 'resume'],
        ['hook', 'rename'],
        ['alerts', 'delete'],
      ]) {
        const { card } = await forge.does(trigger('webhook', name!, action!, 'alerts'));
        takes.push(`${card.verb} ${card.name} ${(await fetch(url, { method: 'POST', body: 'x' })).ok}`);
      }
      expect(takes).toEqual([
        'Paused hook false',
        'Resumed hook true',
        'Renamed alerts true',
        'Deleted alerts false',
      ]);
    },
  );

  test.concurrent(
    'an evaluation says what it runs against and that it costs, and then its verdict',
    async () => {
      const s = await world.scene();
      await s.define([agent('main')]);
      const forge = new Forge(world, s);
      const asked = await forge.review(call('run_evaluation', CASES));
      expect([asked.review.facts[0].value, notesOf(asked)]).toEqual([
        'The agent main, version 1',
        expect.stringContaining('costs model spend'),
      ]);
      expect(await s.gql('{ evaluationRuns { nodes { id } } }')).toEqual({ evaluationRuns: { nodes: [] } });
      const { card, told } = await forge.allow(asked);
      expect(card).toMatchObject({
        type: 'evaluation',
        status: 'passed',
        scores: [{ scorer: 'contains', value: 1 }],
      });
      expect([JSON.parse(told).status, s.requests.length]).toEqual(['passed', 1]);
    },
  );

  test.concurrent('a replay is proposed, and its report is told and can be read', async () => {
    const s = await world.scene();
    await s.run({ steps: [{ id: 'say', set: { n: 1 } }] });
    await s.define([{ steps: [{ id: 'say', set: { n: 2 } }] }]);
    const forge = new Forge(world, s);
    const { card } = await forge.allow(await forge.review(call('replay_runs', { name: 'main' })));
    expect(card).toMatchObject({
      type: 'replay',
      passed: false,
      findings: ['1 of 1 would give another output'],
    });
    const read = (await forge.ask([[call('get_replay', { target: 'main' })]])).at(-1);
    expect(JSON.parse(read!).runs[0].differences[0].fields).toEqual([{ path: 'n', before: 1, after: 2 }]);
  });

  test.concurrent(
    'it waits five minutes on a timer, then says that the work is still running and where',
    async () => {
      const answer = gate<string>();
      const s = await world.scene({ model: () => answer });
      await s.define([agent('main')]);
      const forge = new Forge(world, s);
      const { id, runId } = await forge.review(call('run_evaluation', CASES));
      await s.decide(id, 'approve');
      const workflow = world.stack.temporal.workflow.getHandle(runId);
      const timer = await until(async () =>
        (await workflow.fetchHistory()).events?.find((event) => event.timerStartedEventAttributes),
      );
      const seconds = Number(timer.timerStartedEventAttributes!.startToFireTimeout!.seconds);
      expect(seconds).toBe(300);

      const { card } = await forge.look(id);
      await world.stack.sql(
        `UPDATE approvals SET spent_at = spent_at - interval '5 minutes' WHERE id = '${id}'`,
      );
      await workflow.signal(WAKE_SIGNAL, card.id);
      expect(JSON.parse((await forge.told(runId))[0]!)).toMatchObject({
        running: true,
        note: expect.stringContaining('still running'),
        url: `${world.stack.url}/results/${card.id}`,
      });
      answer.open('ok');
      await until(async () => (await forge.look(id)).card.status === 'passed');
    },
  );

  test.concurrent('a golden set has a fresh estimate, and a cap that only the person sets', async () => {
    const s = await world.scene({ model: scholar });
    const library = new Library(s);
    await library.fill({
      'a.md':
        'Refunds take five working days, counted from the day on which the parcel has reached our warehouse.',
    });
    const forge = new Forge(world, s);
    const request = { collection: 'docs', items: 2, writer: 'small' };
    const asked = await forge.review(
      call('generate_golden_set', { ...request, capUsd: 99 }),
      call('generate_golden_set', request),
    );
    expect(forge.request.toolResults).toEqual([expect.stringContaining('capUsd')]);
    await library.upload(
      'b.md',
      'Shipping takes two working days within the country, and up to a fortnight to anywhere else at all.',
    );
    await library.ingested();
    expect((await forge.look(asked.id)).review.estimateUsd).toBeGreaterThan(asked.review.estimateUsd);
    for (const values of [undefined, { capUsd: 0 }])
      await expect(s.decide(asked.id, 'approve', { values })).rejects.toMatchObject(refusal('BAD_INPUT'));
    expect(s.requests).toEqual([]);

    const { card } = await forge.allow(asked, { capUsd: 0.5 });
    expect(card).toMatchObject({
      status: 'finished',
      written: 2,
      capUsd: 0.5,
      costUsd: 0.00008,
      path: '/knowledge/docs/golden',
    });
    expect(await library.items()).toMatchObject([{ status: 'pending' }, { status: 'pending' }]);
  });

  test.concurrent('writes a config untrusted, and no budget for a builder', async () => {
    const s = await world.scene();
    const [admin, builder] = await Promise.all([s.person('admin'), s.person('builder')]);
    const budget = propose({ kind: 'budget', name: 'all', spendUsd: 500, per: 'month' });
    expect(await new Forge(world, s, { key: builder.key }).ask([budget])).toEqual([
      expect.stringContaining('admin'),
    ]);

    await s.define([{ kind: 'config', name: 'limit', value: 100 }]);
    const forge = new Forge(world, s, { key: admin.key });
    const change = await forge.review(propose({ kind: 'config', name: 'limit', value: 250 }));
    expect(notesOf(change)).toContain('Runs keep to version 1');
    await forge.allow(change);
    expect(await stored(s, 'limit', 'config')).toMatchObject({ version: 2, trustedVersion: 1 });
  });

  test.concurrent(
    'warns of a budget that would refuse this chat, and goes on under one once its model has a price',
    async () => {
      const s = await world.scene();
      const forge = new Forge(world, s, { key: (await s.person('admin')).key });
      const budget = { kind: 'budget', name: 'all', spendUsd: 500, per: 'month' };
      const unpriced = await forge.review(propose(budget));
      expect(notesOf(unpriced)).toMatch(/will refuse the calls of Forge's chat.*planned has no price/);
      await s.decide(unpriced.id, 'approve', {}, forge.as);
      expect((await s.ended(unpriced.runId, undefined, forge.as)).error).toEqual({
        code: 'spend_cap',
        message: expect.stringMatching(/The budget all .* planned has no price/),
      });
      expect(await forge.look(unpriced.id)).toMatchObject({ card: { verb: 'Created', name: 'all' } });

      const { document: small } = await stored(s, 'small', 'model');
      await s.define([{ ...small, name: 'planned', id: 'planned', price: { input: 1, output: 1 } }]);
      const raised = await forge.does(propose({ ...budget, spendUsd: 600 }));
      expect(notesOf(raised)).not.toContain('will refuse');
      const [{ capUsd, spentUsd }] = (await s.gql('{ budgets { capUsd spentUsd } }')).budgets;
      expect([capUsd, spentUsd > 0]).toEqual([600, true]);
    },
  );

  test.concurrent(
    'does not try what the person may not run, nor write a group, and says when it would change who may run',
    async () => {
      const s = await world.scene();
      const admin = await s.person('admin');
      await s.define([agent('main', { runnableBy: 'owner' })]);
      const forge = new Forge(world, s, { key: admin.key });
      expect(
        await forge.ask([
          call('try_agent', { name: 'main', message: 'hi' }),
          propose({ kind: 'group', name: 'all' }),
        ]),
      ).toEqual([
        expect.stringContaining('Only an owner may run main.'),
        expect.stringContaining('kind group'),
      ]);
      expect(notesOf(await forge.review(propose(agent('main'))))).toContain(
        'at once changes who may run main',
      );
    },
  );
}
