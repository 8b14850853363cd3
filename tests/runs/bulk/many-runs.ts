import { cliFor } from '../../cli/helpers';
import { Bulk } from '../../support/bulk';
import { hold } from '../../support/fault-points';
import { until } from '../../support/until';
import type { World } from '../../support/world';
import { openShop } from './shop';

const it = test.concurrent;

export function manyRuns(world: World): void {
  it('the command previews, holds back what could pay twice, and retries nothing a second time', async () => {
    const shop = await openShop(world, (order) => order === 2);
    const forge = cliFor(world.stack, shop.s.key);
    const [one, two, three] = await shop.order([1, 2, 3]);
    shop.state.isDown = false;
    const all = ['runs', 'retry', '--all', '--of', 'main'];
    const heldBack = [
      { id: two, reason: expect.stringMatching(/can repeat a call that was already made: POST .*\/pay/) },
    ];

    const [dry, unfiltered, misused, none] = await Promise.all([
      forge.json([...all, '--dry-run']),
      forge(['runs', 'retry', '--all', '--json']),
      forge(['runs', 'retry', one!, '--dry-run']),
      forge([...all, '--label', 'order=9', '--json']),
    ]);
    expect(dry).toEqual({ retried: [one, three].map((id) => ({ id, retryId: null })), heldBack });
    expect(unfiltered).toMatchObject({ status: 1, json: { error: { code: 'CONFIRMATION_REQUIRED' } } });
    expect(misused).toMatchObject({ status: 2, stderr: '--dry-run goes with --all.\n' });
    expect(none).toMatchObject({
      status: 0,
      json: { retried: [], heldBack: [] },
      stderr: expect.stringContaining('No run matches'),
    });
    expect(shop.received('/pay')).toEqual([2]);

    const done = await forge.json([...all, '--wait']);
    expect(done).toEqual({
      retried: [one, three].map((id) => ({ id, retryId: expect.any(String) })),
      heldBack,
    });
    expect([shop.received('/reserve'), shop.received('/pay')]).toEqual([
      [1, 2, 3],
      [1, 2, 3],
    ]);
    await expect(shop.s.retry(one!, { confirmed: true })).rejects.toThrow(
      `retry its latest try: ${done.retried[0].retryId}`,
    );

    expect(await forge.json([...all, '--yes', '--wait'])).toMatchObject({
      retried: [{ id: two }],
      heldBack: [],
    });
    expect(shop.received('/pay')).toEqual([1, 2, 2, 3]);
    const audit = await world.stack.sql(
      `SELECT details FROM audit_entries WHERE workspace_id = $1 AND action = 'bulkOperation.started' ORDER BY id`,
      [shop.s.workspaceId],
    );
    expect(audit.map(({ details }) => details).sort((a, b) => b.runs - a.runs)).toMatchObject([
      { runs: 2, acceptsSideEffects: false, filter: { of: 'main' } },
      { runs: 1, acceptsSideEffects: true },
    ]);
  });

  it('does what was previewed: no later run, and no run that someone else has retried meanwhile', async () => {
    const shop = await openShop(world, (order) => order === 3);
    const { s } = shop;
    const [one, two, three] = await shop.order([1, 2, 3]);
    const [first, second] = [await Bulk.preview(s, 'retry'), await Bulk.preview(s, 'retry')];
    const [late] = await shop.order([4]);
    const plan = 'query ($id: ID!) { retryPlan(id: $id) { basis } }';
    const { basis } = (await s.gql(plan, { id: three })).retryPlan;
    // It pays a second time, and fails in the same way.
    const again = (await s.ended(await s.retry(three!, { confirmed: true, basis }))).id;
    await expect(s.retry(three!, { confirmed: true, basis })).rejects.toThrow('can repeat 2 calls');
    shop.state.isDown = false;

    await Promise.all([first, second].map((bulk) => bulk.carryOut({ acceptSideEffects: true })));
    const runs = [...(await first.runs()), ...(await second.runs())];
    expect(
      runs
        .filter(({ state }) => state === 'done')
        .map(({ runId }) => runId)
        .sort(),
    ).toEqual([one, two].sort());
    expect(runs.filter(({ runId }) => runId === three).map(({ reason }) => reason)).toEqual(
      Array(2).fill(`It has been retried already: ${again}`),
    );
    expect(await first.start({ acceptSideEffects: true })).toMatchObject({ status: 'finished' });
    await expect(first.start()).rejects.toThrow('It has been started already.');
    await shop.settled();
    expect(shop.received('/pay')).toEqual([1, 2, 3, 3]);

    // Of a run that has been retried, only the latest try is left to retry.
    expect(await (await Bulk.preview(s, 'retry')).runs()).toMatchObject([
      { runId: late, state: 'ready' },
      { runId: again, state: 'risky', sideEffects: [{}, {}] },
    ]);
  });

  it('checks the risk again as it retries', async () => {
    const shop = await openShop(world);
    const [id] = await shop.order([1]);
    const bulk = await Bulk.preview(shop.s, 'retry');
    // As when a late answer shows that a call had its effect after all.
    await world.stack.sql(
      `UPDATE run_calls SET in_doubt = true, repeatable = false WHERE run_id = $1 AND visit = 2`,
      [id],
    );
    await bulk.carryOut({ acceptSideEffects: true });
    expect(await bulk.runs()).toMatchObject([
      {
        state: 'heldBack',
        retryId: null,
        reason: expect.stringContaining('changed since the preview'),
        sideEffects: [{}],
      },
    ]);
  });

  it('keeps to its rate, stops, and acts with the access that its starter has at each run', async () => {
    const shop = await openShop(world);
    const { s } = shop;
    const [member, builder] = [await s.person('member'), await s.person('builder')];
    const as = { key: member.key };
    await shop.order([1]);
    await shop.order([2, 3, 4], as);

    const slow = await Bulk.preview(s, 'retry', {}, as);
    expect(await slow.runs('skipped')).toMatchObject([
      { reason: expect.stringContaining('Only the person who started') },
    ]);
    await expect(slow.read({})).rejects.toThrow('There is no such bulk operation.');
    await expect(slow.start({ perMinute: 0 })).rejects.toThrow('The rate must be 1 to 60,000');
    await slow.start({ perMinute: 1 });
    await slow.when(({ counts }) => counts.done > 0);
    await expect(slow.stop({ key: builder.key })).rejects.toThrow('There is no such bulk operation.');
    const forge = cliFor(world.stack, s.key);
    expect(await forge.json(['runs', 'bulk', 'list'])).toMatchObject([{ id: slow.id, status: 'running' }]);
    const stopped = await forge.json(['runs', 'bulk', 'stop', slow.id]);
    expect((await forge(['runs', 'bulk', 'get', slow.id])).stdout).toMatch(
      /: stopped[^]*not reached, 1 skipped[^]*Only the person who started/,
    );
    expect(stopped).toMatchObject({ status: 'stopped', whyStopped: 'Stopped by operator.' });
    expect(stopped.counts.ready).toBeGreaterThan(0);
    await world.stack.temporal.workflow.getHandle(`bulk-${slow.id}`).result();
    expect((await slow.read()).counts.done).toBe(stopped.counts.done);

    await shop.settled();
    const orphaned = await Bulk.preview(s, 'retry', {}, as);
    const revoke = () =>
      world.stack.sql('UPDATE api_keys SET revoked_at = now() WHERE user_id = $1', [member.userId]);
    const held = hold(world.stack, 'run.accepted', s.workspaceId);
    await orphaned.start();
    await held.reached();
    const holdings = 'query ($userId: ID!) { holdings(userId: $userId) { kind } }';
    expect((await s.gql(holdings, { userId: member.userId })).holdings).toContainEqual({
      kind: 'bulkOperation',
    });
    await revoke();
    held.release();
    expect(await orphaned.when(({ status }) => status !== 'running', {})).toMatchObject({
      whyStopped: expect.stringContaining('has lost access'),
      counts: { done: 1, ready: 2 },
    });
  });

  it('lets one of a bulk retry and a single retry of the same run through', async () => {
    const shop = await openShop(world);
    const { s } = shop;
    const [id] = await shop.order([1]);
    shop.state.isDown = false;
    const bulk = await Bulk.preview(s, 'retry');
    const held = hold(world.stack, 'run.accepted', s.workspaceId);
    await bulk.start();
    await held.reached();
    const single = s.retry(id!, { confirmed: true }).catch(({ message }) => message);
    const waits = `SELECT FROM pg_locks WHERE locktype = 'advisory' AND NOT granted
      AND objid::bigint = hashtextextended($1, 0) & 4294967295`;
    await until(() => world.stack.database.finds(waits, [`forge:retry:${id}`]));
    held.release();
    expect(await single).toContain('A bulk retry has retried this run.');
    await bulk.when(({ counts }) => counts.retriesSucceeded === 1);
    expect(shop.received('/pay')).toEqual([1]);
  });

  it('cancels what is open with its undos, spares clean-ups, and retries only top-level runs', async () => {
    const s = await world.scene({ tools: { book: () => 'booked', free: () => 'freed' } });
    const forge = cliFor(world.stack, s.key);
    const book = { id: 'book', tool: 'billing/book', undo: { tool: 'billing/free', approval: true } };
    await s.define([
      { name: 'child', steps: [{ id: 'rest', wait: { event: 'go' } }] },
      { steps: [book, { id: 'call', call: 'child' }] },
    ]);
    const ids = [await s.start(), await s.start()];
    for (const id of ids) await s.waiting(id);
    expect(await forge.json(['runs', 'cancel', '--all', '--of', 'main', '--undo'])).toEqual({
      cancelled: ids.map((id) => ({ id })),
      heldBack: [],
    });
    expect((await (await Bulk.preview(s, 'cancel', { nested: true })).read()).counts.total).toBe(0);
    expect((await (await Bulk.preview(s, 'retry')).read()).counts.total).toBe(0);
    await expect(Bulk.preview(s, 'retry', { status: ['succeeded'] })).rejects.toThrow(
      'takes only runs that failed',
    );

    await s.decideNext(ids[0]!);
    await s.cleanedUp(ids[0]!);
    const cancelled = await Bulk.preview(s, 'retry', { status: ['cancelled'], nested: true });
    expect(await cancelled.runs('ready')).toMatchObject([{ runId: ids[0] }]);
    expect((await cancelled.runs('skipped')).map(({ reason }) => reason.split('.')[0]).sort()).toEqual([
      'Another run started this one',
      'Another run started this one',
      'This run is still cleaning up',
    ]);
  });
}
