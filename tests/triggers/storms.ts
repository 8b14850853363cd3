import { filterOfParams } from '@forge/domain';
import { until } from '../support/until';
import type { World } from '../support/world';
import { notifications, notified } from './helpers';

/** Needs a sweep that comes often. */
export function stormTests(world: World): void {
  test.concurrent('a storm of equal failures is one notification and then a summary', async () => {
    const s = await world.scene();
    const [usual, keen] = await Promise.all([s.person('member', 'usual'), s.person('member', 'keen')]);
    const notify = [usual.email, { to: keen.email, on: 'finished' }];
    await s.define([
      { notify, steps: [{ id: 'check', set: { a: 1 }, stop: { status: 'failed', reason: '{{input}}' } }] },
    ]);
    const as = { key: usual.key };
    const pass = (time: string) =>
      world.stack.sql(
        'UPDATE failure_storms SET failed_at = failed_at - $2::interval WHERE workspace_id = $1',
        [s.workspaceId, time],
      );

    await Promise.all([1, 2, 3, 4, 5].map((n) => s.start({ input: `No order ${n}` })));
    await s.start({ input: 'Out of stock' });
    // Whoever asked for every end hears of each, in the transaction that counts it for the others.
    await notified(s, 6, { key: keen.key });
    // The run that the summary would be about is deleted first.
    await world.stack.sql(
      'DELETE FROM runs WHERE id IN (SELECT last_run_id FROM failure_storms WHERE workspace_id = $1 AND untold > 0)',
      [s.workspaceId],
    );
    await pass('2 minutes');
    const told = await notified(s, 3, as);
    expect(told.map(({ title }) => title)).toEqual([
      'main failed',
      'main failed',
      'main failed 4 more times',
    ]);
    const filter = filterOfParams(Object.fromEntries(new URL(told[2].path, world.stack.url).searchParams));
    expect(
      (await s.gql('query ($filter: RunFilter) { runs(filter: $filter) { total } }', { filter })).runs.total,
    ).toBe(4);

    await pass('1 hour');
    await s.start({ input: 'No order 6' });
    await until(async () => (await notifications(s, as)).at(-1).text === 'No order 6');
    expect([(await notifications(s, as)).length, (await notifications(s, { key: keen.key })).length]).toEqual(
      [4, 6],
    );
  });
}
