import { cliFor } from '../cli/helpers';
import type { GqlOptions } from '../support/stack';
import { until } from '../support/until';
import type { World } from '../support/world';

type Api = { gql(query: string, variables?: object, options?: GqlOptions): Promise<any> };

const START = `mutation ($name: String!, $last: Int, $version: Int, $draft: Boolean, $spendUsd: Float) {
  startReplay(name: $name, last: $last, version: $version, draft: $draft, spendUsd: $spendUsd) { id } }`;
const REPORT = `query ($id: ID!) {
  replay(id: $id) { id status passed spend { capUsd costUsd }
    tally { total same changed unknown pending repliesReused repliesAsked summary { count summary } } }
  replayedRuns(id: $id, first: 100) { nodes { id outcome replayedRunId differences { kind summary fields { path before after } } } } }`;

export async function startReplay(s: Api, args: object = {}, options?: GqlOptions): Promise<string> {
  return (await s.gql(START, { name: 'main', ...args }, options)).startReplay.id;
}

/** With its runs oldest first, and what was found in each as `said`. */
export async function reportOf(s: Api, id: string, options?: GqlOptions) {
  const status = async () => (await s.gql(`{ replay(id: "${id}") { status } }`, {}, options)).replay.status;
  await until(async () => (await status()) !== 'running', { timeoutMs: 100_000 });
  const { replay, replayedRuns } = await s.gql(REPORT, { id }, options);
  const runs = replayedRuns.nodes.reverse();
  const said = runs.map(({ differences }: any) => differences.map(({ summary }: any) => summary));
  return { ...replay, ...replay.tally, runs, said };
}

export async function replay(s: Api, args: object = {}, options?: GqlOptions) {
  return reportOf(s, await startReplay(s, args, options), options);
}

/** Real runs with the amounts 1 to `count`, of which a lower threshold would have refunded three more. */
export async function showThreshold(world: World, count: number) {
  const s = await world.scene({
    model: ({ prompt }) => `About ${prompt}`,
    tools: { refund: () => ({ ok: true }) },
  });
  const receiver = await world.api(({ path }) => ({ body: { amount: Number(path.split('/')[2]) } }));
  const over = (limit: number) => ({
    variables: { order: { type: 'number' } },
    steps: [
      { id: 'order', http: { url: `${receiver.url}/orders/{{order}}` } },
      { id: 'limit', set: { amount: limit } },
      { id: 'note', prompt: 'order {{order}}' },
      {
        id: 'refund',
        if: 'steps.order.body.amount > steps.limit.amount',
        tool: 'billing/refund',
        args: { order: '{{order}}' },
      },
      {
        id: 'log',
        http: { url: `${receiver.url}/log`, body: { note: '{{steps.note}}', run: '{{run.id}}' } },
      },
    ],
  });
  await s.define([over(count - 2)]);
  const ids: string[] = [];
  for (let order = 1; order <= count; order++) ids.push(await s.start({ vars: { order } }));
  for (const id of ids) await s.ended(id);
  await s.define([over(count - 5)]);
  const sent = () => [receiver.requests.length, s.received('refund').length, s.requests.length];
  expect(sent()).toEqual([2 * count, 2, count]);

  const cli = cliFor(world.stack, s.key);
  const began = Date.now();
  const { status, json } = await cli(['replay', 'main', '--last', String(count), '--wait', '--json']);
  const seconds = (Date.now() - began) / 1000;
  expect([status, json]).toMatchObject([
    1,
    { same: count - 3, changed: 3, repliesReused: count, repliesAsked: 0 },
  ]);
  const changed = json.runs.filter(({ outcome }: any) => outcome !== 'same');
  expect(changed.map(({ id }: any) => id).reverse()).toEqual(ids.slice(-5, -2));
  expect(changed[0].differences).toMatchObject([
    { kind: 'effect', stepId: 'refund', fields: [{ after: { order: count - 2 } }] },
    { kind: 'noAnswer', stepId: 'refund' },
  ]);
  expect((await cli(['replays', 'get', json.id])).stdout).toContain(
    `3 of ${count} would now call billing/refund`,
  );
  expect(sent()).toEqual([2 * count, 2, count]);
  return { s, cli, ids, json, seconds, sent };
}
