import { apply, onDefinition, plan } from '../../definitions/helpers';
import type { Scene } from '../../support/scene';
import { until } from '../../support/until';
import { gate, type World } from '../../support/world';
import { notifications } from '../../triggers/helpers';

const it = test.concurrent;

/** Input is free, so a call can cost up to $1, and a reply of N tokens costs N tenths of a cent. */
export const dear = { price: { input: 0, output: 1000 }, maxOutputTokens: 1000 };
export const costing = (usd: number) => ({ text: 'Done', usage: { input: 10, output: usd * 1000 } });
export const budget = (spendUsd: number, fields: object = {}) => ({
  kind: 'budget',
  name: 'all',
  spendUsd,
  per: 'month',
  ...fields,
});
const ask = { steps: [{ id: 'ask', prompt: 'Hi' }] };

export async function standings(s: Scene): Promise<Record<string, [spent: number, reserved: number]>> {
  const { budgets } = await s.gql('{ budgets { name spentUsd reservedUsd } }');
  return Object.fromEntries(budgets.map((each: any) => [each.name, [each.spentUsd, each.reservedUsd]]));
}

/** Starts the runs at once under a budget that has room for `fitting` of them, each of which costs half of its worst case. */
export async function crowdABudget(world: World, runs: number, fitting: number): Promise<void> {
  const capUsd = fitting / 2 + 0.5;
  const s = await world.scene({ model: () => costing(0.5), modelFields: dear });
  await s.define([ask, budget(capUsd), budget(capUsd + 1, { name: 'of-main', of: 'main' })]);
  const ids = await Promise.all(Array.from({ length: runs }, () => s.start()));
  const ended = [];
  for (const id of ids) ended.push(await s.ended(id, 120_000));

  // Fewer would mean that a run failed where waiting would have done.
  expect(s.requests).toHaveLength(fitting);
  expect(ended.map(({ status, error }) => error?.code ?? status).sort()).toEqual([
    ...Array(runs - fitting).fill('over_budget'),
    ...Array(fitting).fill('succeeded'),
  ]);
  expect(await standings(s)).toEqual({ all: [fitting / 2, 0], 'of-main': [fitting / 2, 0] });
}

export function budgets(world: World): void {
  const sql = (text: string, values: unknown[]) => world.stack.sql(text, values);

  it('is not passed by runs that start at once', () => crowdABudget(world, 8, 4));

  it('counts what was spent before it, warns once, refuses with its name, and changes at once', async () => {
    const s = await world.scene({ model: () => costing(0.9), modelFields: dear });
    const each = { name: 'outer', steps: [{ id: 'all', each: [1], call: 'main' }] };
    await s.define([ask, each]);
    for (let run = 0; run < 2; run++) await s.ended(await s.start());
    await s.define([budget(3)]);
    expect(await standings(s)).toEqual({ all: [1.8, 0] });
    expect((await s.ended(await s.start())).status).toBe('succeeded');
    await until(async () => (await notifications(s)).length > 0);

    const refused = await s.ended(await s.start({ name: 'outer' }));
    expect(refused.error).toEqual({
      code: 'over_budget',
      message: expect.stringMatching(
        /The budget all \(\$3\.00 a month\) has no room.* It resets on \d+-\d+-01 at 00:00 UTC/,
      ),
    });
    await s.define([budget(2.9)]);
    await s.define([budget(50)]);
    expect((await s.ended(await s.retry(refused.id))).status).toBe('succeeded');
    const warnings = await sql(`SELECT FROM notices WHERE workspace_id = $1 AND event = 'budget'`, [
      s.workspaceId,
    ]);
    expect(warnings).toHaveLength(1);
    expect(await notifications(s)).toMatchObject([
      { title: 'The budget all has reached 80%', path: '/usage' },
    ]);

    await s.define([budget(1)]);
    expect((await s.ended(await s.start())).error.code).toBe('over_budget');
    await onDefinition(world.stack, 'deleteDefinition', 'budget/all', '', { key: s.key });
    expect((await s.ended(await s.start())).status).toBe('succeeded');
  });

  it('covers those that it names wherever they work, and what they start', async () => {
    const s = await world.scene({ model: () => costing(0.25), modelFields: dear });
    await s.define([
      { kind: 'agent', name: 'clerk' },
      { name: 'inner', steps: [{ id: 'block', ...ask }] },
      { name: 'middle', steps: [{ id: 'call', call: 'inner' }] },
      { steps: [...ask.steps, { id: 'by', agent: 'clerk', prompt: 'Hi' }, { id: 'call', call: 'middle' }] },
      budget(10, { name: 'before', of: ['clerk', 'middle'] }),
    ]);
    await s.ended(await s.start());
    await s.define(['middle', 'inner', 'clerk'].map((name) => budget(0.3, { name, of: name })));
    await s.define([budget(10, { name: 'main', of: 'main' })]);
    const sums = { before: [0.5, 0], main: [0.75, 0], middle: [0.25, 0], inner: [0.25, 0], clerk: [0.25, 0] };
    expect(await standings(s)).toEqual(sums);

    expect(await s.ended(await s.start())).toMatchObject({
      path: ['ask', 'by'],
      error: { message: expect.stringContaining('The budget clerk') },
    });
    const uncounted = `SELECT FROM ledger_entries WHERE workspace_id = $1 AND state <> 'counted'`;
    await until(async () => (await sql(uncounted, [s.workspaceId])).length === 0, { timeoutMs: 60_000 });
    expect(await standings(s)).toEqual({ ...sums, main: [1, 0] });
  });

  it('has a run wait for a call that began before the budget did, and settles a call in the period that allowed it', async () => {
    const held = gate();
    const s = await world.scene({ model: () => held.then(() => costing(0.9)), modelFields: dear });
    await s.define([ask]);
    const first = await s.start();
    await until(() => s.requests.length === 1);
    await s.define([budget(1.5)]);
    expect(await standings(s)).toEqual({ all: [0, 1] });
    const second = await s.start();
    await until(async () => (await s.read(second)).waitingFor.some(({ kind }: any) => kind === 'budget'));
    expect(await standings(s)).toEqual({ all: [0, 1] });

    // As if the month had ended during the first call.
    await sql(
      `WITH call AS (UPDATE run_calls SET started_at = date_trunc('month', now(), 'UTC') - interval '1s' WHERE run_id = $1 RETURNING *)
       UPDATE budget_reservations r SET at = call.started_at FROM call WHERE r.run_id = $1`,
      [first],
    );
    await until(() => s.requests.length === 2);
    held.open();
    for (const id of [first, second]) expect((await s.ended(id)).status).toBe('succeeded');
    expect(await standings(s)).toEqual({ all: [0.9, 0] });
  });

  it('fails a reply that it has cut short, in a run and outside one, and says so', async () => {
    const s = await world.scene({
      model: () => ({ ...costing(4), finishReason: 'length' }),
      modelFields: { ...dear, maxOutputTokens: 64_000 },
    });
    await s.define([ask, budget(40)]);
    const cutAt = (tokens: number) =>
      expect.stringContaining(
        `cut off at the limit on its length. The budget all ($40.00 a month) allowed it ${tokens} tokens`,
      );
    expect(await s.ended(await s.start())).toMatchObject({
      status: 'failed',
      error: { code: 'over_budget', message: cutAt(10_000) },
    });

    const { id } = (await s.gql('mutation { generateAgent(description: "A poet", model: "small") { id } }'))
      .generateAgent;
    const read = async () => (await s.gql(`{ generation(id: "${id}") { stage error } }`)).generation;
    await until(async () => (await read()).stage === 'failed');
    expect((await read()).error).toEqual(cutAt(9000));
    expect(s.requests.map(({ body }) => body.max_tokens)).toEqual([10_000, 9000]);
    expect(await standings(s)).toEqual({ all: [8, 0] });
  });

  it('refuses what it cannot be enforced on, and is written only by admins', async () => {
    const s = await world.scene({ model: () => 'Hi', modelFields: { price: undefined } });
    const [builder, as] = [await s.person('builder'), { key: s.key }];
    await s.define([ask]);
    expect((await plan(world.stack, [budget(5, { of: 'main' })], as)).problems).toMatchObject([
      { severity: 'error', message: expect.stringMatching(/cannot be enforced on "main".*has no price/) },
    ]);
    await expect(s.define([budget(5)], builder.key)).rejects.toMatchObject({ code: 'FORBIDDEN' });
    expect((await apply(world.stack, [budget(5)], as)).problems).toContainEqual(
      expect.objectContaining({ message: expect.stringContaining('will refuse the calls of "main"') }),
    );
    const why = expect.stringMatching(
      /The budget all .* cannot be enforced on it: the model .* has no price/,
    );
    expect((await s.ended(await s.start())).error).toEqual({ code: 'spend_cap', message: why });
    expect((await s.gql('mutation { testModel(name: "small") { error } }')).testModel.error).toEqual(why);
    expect(s.requests).toEqual([]);
  });
}
