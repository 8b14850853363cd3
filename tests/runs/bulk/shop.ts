import pLimit from 'p-limit';
import { until } from '../../support/until';
import type { World } from '../../support/world';

/**
 * A workflow that reserves an order, looks up its price and pays, and the service that it calls. While that is down the
 * look-up fails, except for the `doubtful` orders: their payment goes through, and is answered with a 500.
 */
export async function openShop(world: World, doubtful: (order: number) => boolean = () => false) {
  const state = { isDown: true };
  const server = await world.api(({ path, query }) => {
    const failing = doubtful(Number(query.get('order'))) ? '/pay' : '/price';
    return state.isDown && path === failing ? { status: 500, body: 'Down' } : { body: { ok: true } };
  });
  const s = await world.scene();
  const step = (id: string, method: string) => ({
    id,
    http: { method, url: `${server.url}/${id}?order={{order}}` },
    retry: { attempts: 1 },
  });
  await s.define([
    {
      variables: { order: { type: 'number' } },
      labels: { order: '{{order}}' },
      steps: [step('reserve', 'POST'), step('price', 'GET'), step('pay', 'POST')],
    },
  ]);

  const atRest = async () =>
    !(await world.stack.database.finds('SELECT FROM runs WHERE workspace_id = $1 AND ended_at IS NULL', [
      s.workspaceId,
    ]));
  return {
    s,
    state,
    /** Waits until no run is under way. */
    settled: (timeoutMs = 60_000) => until(atRest, { timeoutMs }),
    /** Starts these orders, oldest first, and returns their runs once all have ended. */
    async order(orders: number[], as?: { key: string }): Promise<string[]> {
      const ids = await pLimit(1).map(orders, (order) => s.start({ vars: { order } }, as));
      await this.settled(60_000 + 200 * orders.length);
      return ids;
    },
    /** The orders of the requests that it has received at a path, in rising order. */
    received: (path: string): number[] =>
      server.requests
        .filter((request) => request.path === path)
        .map(({ query }) => Number(query.get('order')))
        .sort((a, b) => a - b),
  };
}
