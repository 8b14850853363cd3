import { tzOffset } from '@date-fns/tz';
import { freePort } from '@forge/host';
import fc from 'fast-check';
import { build } from '../support/build';
import { cliFor } from '../cli/helpers';
import { importFile, onDefinition, plan } from '../definitions/helpers';
import type { Scene } from '../support/scene';
import { until } from '../support/until';
import { useWorld } from '../support/world';
import { ASK, ECHO, fired, firings, notified, setTrigger, trigger } from './helpers';
import { stormTests } from './storms';

const world = useWorld({ apis: 2, workers: 2, env: { FORGE_SWEEP_INTERVAL: '1' } });
const it = test.concurrent;
beforeAll(() => build('cli'));

const HOUR = 3600_000;
const tick = (fields: object) => ({ kind: 'schedule', name: 'tick', target: 'main', ...fields });
const dueTimes = (all: any[]) => all.map(({ dueAt }) => Date.parse(dueAt));
const gaps = (times: number[]) => times.slice(1).map((at, index) => at - times[index]!);

async function scheduled(target: object, fields: object) {
  const s = await world.scene();
  await s.define([{ ...target }, tick(fields)]);
  return s;
}

async function inTemporal(s: Scene) {
  const { id } = await trigger(s, 'schedule', 'tick');
  const handle = world.stack.temporal.schedule.getHandle(`${world.stack.taskQueue}-schedule-${id}`);
  const look = () => handle.describe().catch(() => undefined);
  return { handle, look };
}

/** The task queues on which this file's firings were started, by the clock and by the end of a run. */
async function firingQueues() {
  const { temporal, taskQueue } = world.stack;
  const query = `WorkflowType = 'fire' AND TaskQueue IN ('${taskQueue}', '${taskQueue}-chat')`;
  const queues = new Set<string>();
  for await (const firing of temporal.workflow.list({ query })) queues.add(firing.taskQueue);
  return [...queues];
}

/** Leaves it as a machine would that had been off since it was saved, this long ago. */
async function backdate(s: Scene, ms: number) {
  await world.stack.sql(
    `UPDATE triggers SET anchor_at = anchor_at - $2 * interval '1 ms', due_at = due_at - $2 * interval '1 ms' WHERE id = $1`,
    [(await trigger(s, 'schedule', 'tick')).id, ms],
  );
}

describe('firing', () => {
  it('gives each previewed slot one run, with its values and the time it was due', async () => {
    const s = await scheduled(
      { ...ECHO, variables: { region: {}, size: { default: 1 } } },
      { every: '5s', vars: { region: 'eu' }, message: '{{region}} at {{run.scheduledAt}}' },
    );
    const { nextRuns, words } = await trigger(s, 'schedule', 'tick');
    expect(words).toBe('Every 5 seconds');
    const { handle, look } = await inTemporal(s);
    await until(look);
    await fired(s, 1);
    // More firings than slots, as after an outage.
    await Promise.all([1, 2, 3].map(() => handle.trigger('ALLOW_ALL')));
    await fired(s, 3);
    await setTrigger(s, 'pause', 'schedule', 'tick', { url: world.stack.apis[1]!.url });

    const all = await firings(s);
    expect(new Set(gaps(dueTimes(all)))).toEqual(new Set([5000]));
    expect(all.map(({ dueAt }) => dueAt)).toContain(nextRuns[0]);
    const [{ dueAt, run }] = all;
    expect(run).toMatchObject({ trigger: 'schedule', scheduledAt: dueAt });
    expect(run.output).toEqual({ input: `eu at ${dueAt}`, vars: { region: 'eu', size: 1 } });
    const { runs } = await s.gql('{ runs { nodes { id } } }');
    expect(runs.nodes.map(({ id }: any) => id).sort()).toEqual(
      all.flatMap((each) => each.run?.id ?? []).sort(),
    );
  });

  it('skips a slot while the run before waits, and says so', async () => {
    const s = await scheduled(ASK, { every: '5s', overlap: 'skip' });
    const [first, second] = await fired(s, 1, ({ status }) => status === 'skipped');
    expect(second).toMatchObject({ run: null, reason: 'The run before it had not ended.' });
    await s.decideNext(first.run.id);
    await fired(s, 2, ({ status }) => status === 'started');
    await setTrigger(s, 'pause', 'schedule', 'tick');
  });

  it('queues slots behind a run that waits, or lets them overlap', async () => {
    const [queue, allow] = await Promise.all(
      ['queue', 'allow'].map((overlap) => scheduled(ASK, { every: '1h', catchUp: 'always', overlap })),
    );
    await Promise.all([queue!, allow!].map((s) => backdate(s, 3.5 * HOUR)));
    await fired(allow!, 3, ({ run }) => run?.status === 'waiting');

    const waits = ({ run }: any) => run?.status === 'waiting';
    const before = await fired(queue!, 1, waits);
    expect(before.map(({ status }) => status)).toEqual(['started', 'queued', 'queued']);
    await queue!.decideNext(before[0].run.id);
    const [first, second] = await fired(queue!, 2, ({ run }) => run);
    expect(Date.parse(second.run.createdAt)).toBeGreaterThanOrEqual(Date.parse(first.run.endedAt));
    await setTrigger(queue!, 'pause', 'schedule', 'tick');
    expect((await firings(queue!))[2]).toMatchObject({
      status: 'skipped',
      reason: expect.stringContaining('paused'),
    });
  });

  it.each(['queue', 'skip'])('with overlap %s, counts a clean-up as part of its run', async (overlap) => {
    const s = await scheduled({ ...ECHO, finally: ASK.steps }, { every: '1h', catchUp: 'always', overlap });
    await s.gql('mutation { runScheduleNow(name: "tick") { id } }');
    const [{ run }] = await fired(s, 1);
    const [asked] = await s.pending(run.id);
    // The next slot is due now, when only the clean-up is left.
    const { id } = await trigger(s, 'schedule', 'tick');
    await world.stack.sql('UPDATE triggers SET anchor_at = now(), due_at = now() WHERE id = $1', [id]);
    const [, next] = await fired(s, 2, () => true);
    expect(next.status).toBe(overlap === 'skip' ? 'skipped' : 'queued');
    await s.decide(asked.id, 'approve');
    if (overlap === 'skip') return;
    const [, started] = await fired(s, 2);
    const sql =
      'SELECT FROM runs next, runs cleanup WHERE (next.id, cleanup.id) = ($1, $2) AND next.created_at >= cleanup.ended_at';
    expect(await world.stack.database.finds(sql, [started.run.id, asked.runId])).toBe(true);
  });

  it.each([
    [undefined, ['missed', 'missed', 'missed', 'started'], 'only the latest time, within 1h'],
    ['never', ['missed', 'missed', 'missed', 'missed'], 'it never catches up'],
    ['2h', ['missed', 'missed', 'started', 'started'], 'only within 2h'],
    ['always', ['started', 'started', 'started', 'started'], undefined],
  ])('with catch-up %s, four slots that passed unseen are %j', async (catchUp, statuses, reason) => {
    const s = await scheduled(ECHO, { every: '1h', catchUp });
    await backdate(s, 4.5 * HOUR);
    const all = await fired(s, 4, ({ status, run }) => status === 'missed' || run?.endedAt);
    expect(all.map(({ status }) => status)).toEqual(statuses);
    expect(gaps(dueTimes(all))).toEqual([HOUR, HOUR, HOUR]);
    expect(all[0].reason).toEqual(reason ? expect.stringContaining(reason) : null);
    const starts = all.flatMap(({ run }) => run?.startedAt ?? []);
    expect(starts).toEqual([...starts].sort());
    const misses = statuses.filter((status) => status === 'missed').length;
    if (misses === 0) return;
    expect(await notified(s, 1)).toMatchObject([
      { event: 'missed', text: expect.stringContaining(`${misses} runs, due from ${all[0].dueAt}`) },
    ]);
  });

  it('misses no slot that came due while Forge was up, however late it gets to it', async () => {
    const s = await scheduled(ECHO, { every: '1h', catchUp: 'never' });
    // Up from 20 minutes ago, which is after the slots that the tests beside this one count on being missed.
    await world.stack.sql(`INSERT INTO uptime SELECT now() - interval '20 minutes', min(since) FROM uptime`);
    await backdate(s, 2.25 * HOUR);
    const all = await fired(s, 1);
    expect(all.map(({ status }) => status)).toEqual(['missed', 'started']);
  });

  it('records a slot whose run cannot start, and tells the owner once', async () => {
    const s = await scheduled(ECHO, { every: '1h', catchUp: 'always' });
    await s.define([{ ...ECHO, variables: { added: {} } }]);
    await backdate(s, 2.5 * HOUR);
    const all = await fired(s, 2, ({ status }) => status === 'failed');
    expect(await notified(s, 1)).toMatchObject([
      { event: 'notStarted', text: all[0].reason, path: '/workflows/main/triggers' },
    ]);
  });
});

describe('managing', () => {
  it('refuses to save one whose runs could not start, and warns of a change that would break one', async () => {
    const s = await world.scene();
    await s.define([{ ...ECHO, variables: { order: {} } }]);
    const messages = async (definitions: object[]) =>
      (await plan(world.stack, definitions, { key: s.key })).problems.map(({ message }: any) => message);
    expect(await messages([tick({ cron: '0 0 12 * * ?', timezone: 'EST', vars: { ordr: 1 } })])).toEqual(
      expect.arrayContaining(
        [/Seconds and years/, /no time zone "EST"/, /no variable "ordr"/, /needs the variable "order"/].map(
          (text) => expect.stringMatching(text),
        ),
      ),
    );
    await s.define([tick({ cron: '@yearly', vars: { order: '1' } })]);
    const changed = { kind: 'workflow', name: 'main', ...ECHO, variables: { order: {}, tone: {} } };
    expect(await messages([changed])).toEqual([
      expect.stringMatching(/schedule tick needs a change.*"tone"/),
    ]);
    expect(await messages([changed, tick({ cron: '@yearly', vars: { order: '1', tone: 'warm' } })])).toEqual(
      [],
    );
    await expect(
      onDefinition(world.stack, 'deleteDefinition', 'workflow/main', '', { key: s.key }),
    ).rejects.toThrow(/tick/);
  });

  it('is held to the trusted version that it runs, and to what is known before its run exists', async () => {
    const s = await world.scene();
    await s.define([{ ...ECHO, variables: { region: {} } }]);
    await s.define([{ ...ECHO, variables: { area: {} } }], (await s.person('builder')).key);
    await expect(s.define([tick({ cron: '@yearly', vars: { area: 'eu' } })])).rejects.toThrow(
      /needs the variable "region"/,
    );
    await s.define([tick({ cron: '@yearly', vars: { region: 'eu' } })]);
    await expect(
      s.define([tick({ cron: '@yearly', vars: { region: 'eu' }, message: '{{run.url}}' })]),
    ).rejects.toThrow(/only run.scheduledAt/);
  });

  it('does not catch up time spent paused, keeps its beat through a change, and runs by hand', async () => {
    const s = await scheduled(ECHO, { every: '7h', catchUp: 'always' });
    const { look } = await inTemporal(s);
    expect((await setTrigger(s, 'pause', 'schedule', 'tick')).pauseReason).toBe('operator paused it.');
    await until(async () => (await look())?.state.paused);
    await backdate(s, 15 * HOUR);
    const { nextRuns } = await setTrigger(s, 'resume', 'schedule', 'tick');
    expect(new Set(gaps(nextRuns.map(Date.parse)))).toEqual(new Set([7 * HOUR]));
    await s.define([tick({ every: '7h', catchUp: 'always', message: 'changed' })]);
    expect((await trigger(s, 'schedule', 'tick')).nextRuns).toEqual(nextRuns);
    await until(async () => (await look())?.info.nextActionTimes[0]?.toISOString() === nextRuns[0]);

    await s.gql('mutation { runScheduleNow(name: "tick") { id } }');
    expect(await fired(s, 1)).toMatchObject([{ manual: true, run: { output: { input: 'changed' } } }]);
  });

  it('takes its history with it when it is deleted, and leaves the audit log', async () => {
    const s = await scheduled(ECHO, { cron: '@yearly' });
    const { look } = await inTemporal(s);
    await s.gql('mutation { runScheduleNow(name: "tick") { id } }');
    await fired(s, 1);
    const byHand = await s.start();
    await until(look);
    await onDefinition(world.stack, 'deleteDefinition', 'schedule/tick', '', { key: s.key });
    await until(async () => !(await look()));
    const { runs, auditLog } = await s.gql('{ runs { nodes { id } } auditLog { nodes { action } } }');
    expect(runs.nodes).toEqual([{ id: byHand }]);
    expect(auditLog.nodes).toEqual(
      expect.arrayContaining([{ action: 'schedule.ranNow' }, { action: 'definition.deleted' }]),
    );
  });

  it('leaves a run that is cleaning up, and one that was retried, when it is deleted', async () => {
    const s = await scheduled({ ...ECHO, finally: ASK.steps }, { cron: '@yearly' });
    const runNow = async () =>
      (await s.gql('mutation { runScheduleNow(name: "tick") { id } }')).runScheduleNow.id;
    const [cleaning, retried, over] = [await runNow(), await runNow(), await runNow()];
    for (const id of [retried, over]) {
      await s.decideNext(id);
      await s.cleanedUp(id);
    }
    const retry = await s.retry(retried);
    await s.pending(cleaning);
    await onDefinition(world.stack, 'deleteDefinition', 'schedule/tick', '', { key: s.key });
    const { runs } = await s.gql('{ runs { nodes { id } } }');
    expect(runs.nodes.map(({ id }: any) => id)).toEqual([retry, retried, cleaning]);
    await s.decideNext(cleaning);
    expect((await s.cleanedUp(cleaning)).status).toBe('succeeded');
    expect((await s.cleanedUp(retried)).status).toBe('succeeded');
  });

  it('runs as whoever last changed it, and pauses when they leave', async () => {
    const s = await world.scene();
    const [first, second] = await Promise.all([s.person('builder', 'first'), s.person('builder', 'second')]);
    await s.define([ECHO, tick({ every: '1h' })], first.key);
    await s.define([tick({ every: '1h', catchUp: 'always' })], second.key);
    await backdate(s, 1.5 * HOUR);
    expect((await fired(s, 1))[0].run.actor.name).toBe(second.name);

    await s.gql('mutation ($id: ID!) { removeMember(userId: $id) }', { id: second.userId });
    const [told] = await notified(s, 1);
    const pauseReason = `It runs as ${second.name}, who has left the workspace.`;
    expect(told).toMatchObject({ event: 'triggerPaused', text: expect.stringContaining(pauseReason) });
    expect(await trigger(s, 'schedule', 'tick')).toMatchObject({ pauseReason });
    const resumed = await setTrigger(s, 'resume', 'schedule', 'tick', { key: first.key });
    expect(resumed).toMatchObject({ pausedAt: null, owner: { name: first.name } });
  });

  it("is hidden with its target, keeps to the target's trusted version, and arrives paused when imported", async () => {
    const s = await scheduled({ steps: [{ id: 'v', set: { v: 1 } }] }, { cron: '@yearly' });
    const [builder, member] = await Promise.all([s.person('builder'), s.person('member')]);
    await s.define(
      [{ steps: [{ id: 'v', set: { v: 2 } }], visibility: 'private', sharedWith: [builder.email] }],
      s.key,
    );
    await expect(trigger(s, 'schedule', 'tick', { key: member.key })).rejects.toMatchObject({
      code: 'NOT_FOUND',
    });
    await s.define(
      [{ steps: [{ id: 'v', set: { v: 3 } }], visibility: 'private', sharedWith: [builder.email] }],
      builder.key,
    );
    await s.gql('mutation { runScheduleNow(name: "tick") { id } }');
    expect((await fired(s, 1))[0].run.output).toEqual({ v: 2 });

    await importFile(world.stack, [tick({ name: 'brought', every: '5s' })], { key: s.key });
    expect((await trigger(s, 'schedule', 'brought')).pauseReason).toMatch(/imported/);
  });

  it('previews, pauses and resumes by command', async () => {
    const s = await scheduled(ECHO, { cron: '30 2 * * *', timezone: 'America/New_York' });
    const forge = cliFor(world.stack, s.key);
    expect(await forge.json(['schedules', 'next', 'tick', '--from', '2027-03-14', '--count', '2'])).toEqual([
      '2027-03-14T07:30:00.000Z',
      '2027-03-15T06:30:00.000Z',
    ]);
    expect((await forge(['schedules', 'next', 'tick', '--from', '03/04/2027'])).status).toBe(2);
    await forge.json(['schedules', 'pause', 'tick']);
    expect((await forge(['schedules', 'list'])).stdout).toMatch(/tick +main +operator +At 02:30.* paused/);
    expect(await forge.json(['schedules', 'resume', 'tick'])).toMatchObject({ pausedAt: null });
  });
});

describe('Temporal', () => {
  it('fires at every previewed time, and besides only within an hour of the clocks going back', async () => {
    const field = (...choices: string[]) => fc.constantFrom(...choices);
    const crons = fc.tuple(
      field('0', '30', '15,45', '*/20', '59'),
      field('0', '1', '2', '2,3', '23', '*', '*/6', '1-3'),
      field('*', '*', '*', '1', '7,14,28', '*/2', '31'),
      field('*', '*', '*', 'mar,NOV', '*/3'),
      field('*', '*', 'sun', '7', 'Mon-Fri', 'sat-sun'),
    );
    const zones = field(
      'UTC',
      'America/New_York',
      'Europe/Berlin',
      'America/Santiago',
      'Asia/Kathmandu',
      'Australia/Sydney',
    );
    const cases = [
      ...fc
        .sample(fc.tuple(crons, zones), { seed: 20261226, numRuns: 24 })
        .map(([cron, timezone]) => ({ cron: cron.join(' '), timezone })),
      ...['30 2 * * *', '30 1 * * *'].map((cron) => ({ cron, timezone: 'America/New_York' })),
      ...['Europe/Berlin', 'America/Santiago', 'Australia/Lord_Howe'].flatMap((timezone) =>
        ['45 1,2,23 * * sat,sun', '*/15 * * * sat,sun'].map((cron) => ({ cron, timezone })),
      ),
    ];
    const s = await world.scene();
    await s.define([ECHO, ...cases.map((timing, index) => tick({ name: `tick-${index}`, ...timing }))]);
    const { connection, options } = world.stack.temporal;
    const year = new Date().getUTCFullYear() + 1;
    const stamp = (ms: number) => ({ seconds: (ms / 1000) as any });
    let compared = 0;

    for (const [index, timing] of cases.entries()) {
      const { id } = await trigger(s, 'schedule', `tick-${index}`);
      const scheduleId = `${world.stack.taskQueue}-schedule-${id}`;
      const offset = (at: number) => tzOffset(timing.timezone, new Date(at));
      // Spring's clock changes, and autumn's.
      for (const [from, to] of [
        [Date.UTC(year, 2, 7), Date.UTC(year, 3, 9)],
        [Date.UTC(year, 8, 1), Date.UTC(year, 8, 10)],
        [Date.UTC(year, 9, 1), Date.UTC(year, 10, 9)],
      ] as const) {
        const query =
          'query ($cron: String, $timezone: String, $from: DateTime) { previewSchedule(cron: $cron, timezone: $timezone, from: $from, count: 900) { nextRuns } }';
        const preview = (
          await s.gql(query, { ...timing, from: new Date(from) })
        ).previewSchedule.nextRuns.map(Date.parse);
        const end = Math.min(to, preview.at(-1));
        const ours: number[] = preview.filter((at: number) => at <= end);
        const request = {
          namespace: options.namespace,
          scheduleId,
          startTime: stamp(from),
          endTime: stamp(end),
        };
        const { startTime } = await until(() =>
          connection.workflowService.listScheduleMatchingTimes(request).catch(() => undefined),
        );
        const theirs = startTime.map(({ seconds }) => Number(seconds) * 1000);
        const isSpare = (at: number) => !ours.includes(at) && offset(at - HOUR) > offset(at + HOUR);
        expect({ ...timing, times: theirs.filter((at) => !isSpare(at)) }).toEqual({ ...timing, times: ours });
        compared += ours.length;
      }
      await setTrigger(s, 'pause', 'schedule', `tick-${index}`);
    }
    expect(compared).toBeGreaterThan(2000);
  });

  it('agrees with Postgres again after a write that it never heard, or the loss of its copy', async () => {
    const s = await world.scene();
    await s.define([ECHO]);
    const cutOff = await world.stack.startApi(
      { TEMPORAL_ADDRESS: `127.0.0.1:${await freePort()}` },
      '/healthz',
    );
    const files = [{ path: 'tick.json', text: JSON.stringify(tick({ cron: '@yearly' })) }];
    await s.gql(
      'mutation ($files: [FileInput!]!) { applyDefinitions(files: $files) { items { name } } }',
      { files },
      { url: cutOff.url },
    );
    await cutOff.kill('SIGKILL');
    const { handle, look } = await inTemporal(s);
    await until(look);
    await handle.pause('Behind its back');
    await until(async () => (await look())?.state.paused === false);
    await handle.delete();
    await until(look);
  });
});

describe('once the others have ended', () => {
  test('slots that came due with every worker down run in order when one is back', async () => {
    await Promise.all(world.stack.workers.map((worker) => worker.kill('SIGKILL')));
    const s = await scheduled(ECHO, { every: '5s', catchUp: 'always' });
    const { look } = await inTemporal(s);
    await until(async () => ((await look())?.info.numActionsTaken ?? 0) >= 2);
    expect(await firings(s)).toEqual([]);
    await world.stack.startWorker();
    const all = await fired(s, 2);
    expect(new Set(gaps(dueTimes(all)))).toEqual(new Set([5000]));
    expect(all[0].run.startedAt <= all[1].run.startedAt).toBe(true);
  });
});

test('firings keep out of the queue in which runs pile up', async () => {
  await fired(await scheduled(ECHO, { every: '5s' }), 1);
  expect(await firingQueues()).toEqual([`${world.stack.taskQueue}-chat`]);
});

describe('notifications', () => stormTests(world));
