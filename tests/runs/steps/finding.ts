import { parse } from 'csv-parse/sync';
import { cliFor } from '../../cli/helpers';
import { filesOf } from '../../definitions/helpers';
import { build } from '../../support/build';
import type { Scene } from '../../support/scene';
import type { GqlOptions } from '../../support/stack';
import { until } from '../../support/until';
import type { World } from '../../support/world';

const it = test.concurrent;

async function find(s: Scene, filter: object, options?: GqlOptions): Promise<string[]> {
  const query = 'query ($filter: RunFilter) { runs(filter: $filter) { total nodes { id } } }';
  const { total, nodes } = (await s.gql(query, { filter }, options)).runs;
  expect(total).toBe(nodes.length);
  return nodes.map(({ id }: any) => id);
}

async function standing(s: Scene, id: string) {
  return (await s.gql('query ($id: ID!) { run(id: $id) { labels retriedBy failureState } }', { id })).run;
}

export function finding(world: World): void {
  it('finds a run by its labels, words, time and version, as soon as it has them', async () => {
    const s = await world.scene({ model: () => 'Refund für Zoë: 注文は東京へ' });
    await s.define([
      {
        variables: { order: { default: null } },
        labels: { order: '{{order}}', customer: '{{input.customer.id}}', tier: 1 },
        steps: [
          { id: 'wait', if: 'input == "hold"', wait: { event: 'go' } },
          { id: 'answer', prompt: 'Answer' },
        ],
      },
    ]);
    const a = await s.start({ vars: { order: 1001 }, input: { customer: { id: 'c7' }, note: 'a\0b\nlate' } });
    const b = await s.start({ input: 'About ORD-1001', labels: { tier: 'gold', région: ' Île ' } });
    const held = await s.start({ vars: { order: 10010 }, input: 'hold' });
    await Promise.all([s.ended(a), s.ended(b), s.waiting(held)]);
    expect((await standing(s, a)).labels).toEqual({ order: '1001', customer: 'c7', tier: '1' });
    expect((await standing(s, b)).labels).toEqual({ tier: 'gold', région: 'Île' });

    const cases: [object, string[]][] = [
      [{ labels: { order: 1001 } }, [a]],
      [{ labels: { tier: '1' } }, [held, a]],
      [{ labels: { tier: '1', order: '10010' }, search: 'hold' }, [held]],
      [{ labels: { order: '100' } }, []],
      [{ search: '1001' }, [b, a]],
      [{ search: 'ord-1001' }, [b]],
      [{ search: 'LATE zoe' }, [a]],
      [{ search: '東京' }, [b, a]],
      [{ search: 'mai', status: ['waiting'] }, [held]],
      [{ search: a }, [a]],
      [{ search: b.slice(-8) }, [b]],
      [{ search: "%' \\ \0" }, []],
      [{ since: '2h', version: 1, trigger: ['manual'] }, [held, b, a]],
      [{ until: '2h', labels: { tier: '1' } }, []],
      [{ version: 2 }, []],
      [{ trigger: ['webhook'] }, []],
    ];
    for (const [filter, ids] of cases) expect([filter, await find(s, filter)]).toEqual([filter, ids]);

    await s.signal(held, 'go');
    await s.ended(held);
    expect(await find(s, { search: 'refund 10010' })).toEqual([held]);
    const page =
      'query ($after: String) { runs(search: "refund", first: 2, after: $after) { nodes { id } pageInfo { endCursor } } }';
    const { endCursor: after } = (await s.gql(page)).runs.pageInfo;
    expect((await s.gql(page, { after })).runs.nodes).toEqual([{ id: a }]);
    await expect(find(s, { since: '03/04/2027' })).rejects.toThrow('is not a time');
    await expect(s.start({ labels: { 'a b': 'c' } })).rejects.toThrow("a label's name");
  });

  it('finds nothing that is hidden from the actor', async () => {
    const s = await world.scene({ model: () => 'Noted' });
    const [ann, bob] = await Promise.all([s.person('member', 'ann'), s.person('member', 'bob')]);
    const labels = { topic: 'pay' };
    await s.define([
      { kind: 'agent', labels },
      { name: 'closed', visibility: 'private', labels, steps: [{ id: 'note', set: { about: '"salary"' } }] },
    ]);
    const chat = await s.chat('my salary', undefined, { key: ann.key });
    await Promise.all([s.ended(chat.id), s.ended(await s.start({ name: 'closed' }))]);
    for (const filter of [{ search: 'salary' }, { labels }]) {
      expect(await find(s, filter, { key: ann.key })).toEqual([chat.id]);
      expect(await find(s, filter, { key: bob.key })).toEqual([]);
    }
    const exported = await s.download({ path: '/exports/runs.csv' }, { authorization: `Bearer ${bob.key}` });
    expect((await exported.text()).trim()).toMatch(/^"id",.*"retriedBy","url"$/);
    expect(await find(s, { search: 'closed' }, { key: bob.key })).toEqual([]);
    expect(await find(await world.scene(), { search: 'salary' })).toEqual([]);
  });

  it('tells an open failure from one that a retry has recovered', async () => {
    const s = await world.scene({ model: () => ({ status: 400 }) });
    const steps = [
      { id: 'ask', prompt: 'Hi' },
      { id: 'hold', wait: { event: 'go' } },
    ];
    const { id } = await s.run({ steps }, { labels: { order: '7' } });
    expect(await find(s, { error: 'MODEL_ERROR', step: 'ask', failure: ['open'] })).toEqual([id]);
    expect(await find(s, { error: 'timeout' })).toEqual([]);

    const { id: second } = await s.ended(await s.retry(id));
    expect(await standing(s, id)).toMatchObject({ retriedBy: second, failureState: 'retried' });
    s.answer(() => 'Hello');
    const cancelled = await s.retry(second);
    await s.cancel(cancelled);
    expect(await find(s, { failure: ['open'] })).toEqual([second]);

    const last = await s.retry(second);
    expect(await find(s, { failure: ['retrying'] })).toEqual([second, id]);
    await s.signal(last, 'go');
    await s.ended(last);
    expect(await standing(s, second)).toEqual({
      labels: { order: '7' },
      retriedBy: last,
      failureState: 'recovered',
    });
    expect(await find(s, { labels: { order: '7' } })).toEqual([last, cancelled, second, id]);
    expect(await find(s, { failure: ['open'] })).toEqual([]);
  });

  it('labels a corrected retry by its own values, and keeps the labels that were given', async () => {
    const s = await world.scene();
    await s.define([
      { kind: 'config', name: 'shop', value: 'zurich' },
      {
        variables: { order: {} },
        labels: { order: '{{config.shop}}-{{order}}', customer: '{{input.customer}}', batch: '{{order}}' },
        steps: [{ id: 'check', set: { a: 1 }, stop: { status: 'failed', reason: 'No' } }],
      },
    ]);
    const id = await s.start({ vars: { order: 1001 }, input: { customer: 'c7' }, labels: { batch: 'may' } });
    await s.ended(id);
    const retry = await s.retry(id, { vars: { order: 1002 }, input: {} });
    expect((await standing(s, retry)).labels).toEqual({ order: 'zurich-1002', batch: 'may' });
    expect(await find(s, { labels: { order: 'zurich-1001' } })).toEqual([id]);
  });

  it("lists only a deleted workflow's own runs for its group of failures", async () => {
    const s = await world.scene();
    const steps = [{ id: 'check', set: { a: 1 }, stop: { status: 'failed', reason: 'No' } }];
    const deleted = await s.run({ steps });
    await s.gql('mutation { deleteDefinition(kind: workflow, name: "main") }');
    const namesake = await s.run({ steps });
    const { groups } = (await s.gql('{ failures { groups { filter } } }')).failures;
    expect(await Promise.all(groups.map(({ filter }: any) => find(s, filter)))).toEqual([
      [namesake.id],
      [deleted.id],
    ]);
  });

  it('groups failures by cause, and exports a list whose cells stay text', async () => {
    const [s] = await Promise.all([world.scene(), build('cli')]);
    const forge = cliFor(world.stack, s.key);
    const stop = { status: 'failed', reason: '{{input}}' };
    const main = { kind: 'workflow', name: 'main', steps: [{ id: 'check', set: { a: 1 }, stop }] };
    await s.define([main, { name: 'caller', steps: [{ id: 'call', call: 'main', input: 'No order 9' }] }]);
    const ids = [(await forge.json(['run', 'main', '--input', '=1+1, "no"', '--label', 'note=@x=1'])).id];
    for (const input of ['No order 1001', 'No order ORD-7']) ids.push(await s.start({ input }));
    const caller = await s.start({ name: 'caller' });
    const saveDraft =
      'mutation ($files: [FileInput!]!) { applyDefinitions(files: $files, draft: true) { items { name } } }';
    await s.gql(saveDraft, { files: filesOf([{ ...main, title: 'Next' }]) });
    const { startRun } = await s.gql(
      'mutation { startRun(name: "main", input: "No order 3", draft: true) { id } }',
    );
    await Promise.all([...ids, caller, startRun.id].map((id) => s.ended(id)));
    await s.ended(await s.retry(ids[1]));

    const { groups } = await forge.json(['runs', 'failures']);
    expect(groups.map(({ name, count, openCount }: any) => [name, count, openCount])).toEqual([
      ['main', 3, 2],
      ['caller', 1, 1],
      ['main', 1, 1],
    ]);
    expect(groups[0]).toMatchObject({ stepId: 'check', code: 'stopped', pattern: 'No order #' });
    for (const { counts, filter, count } of groups)
      expect([counts.reduce((a: number, b: number) => a + b), (await find(s, filter)).length]).toEqual([
        count,
        count,
      ]);
    expect(await find(s, { failure: ['open'], search: '3' })).toEqual([]);

    const [listed, none, csv] = await Promise.all([
      forge.json([
        'runs',
        'list',
        '--search',
        '1001',
        '--since',
        '1h',
        '--error',
        'stopped',
        '--version',
        '1',
      ]),
      forge(['runs', 'list', '--label', 'note=none']),
      forge(['runs', 'export', '--label', 'note=@x=1']),
    ]);
    expect(listed).toMatchObject([{ retriedBy: null }, { id: ids[1], labels: {}, retriedBy: listed[0].id }]);
    expect(none).toMatchObject({ status: 0, stdout: '', stderr: expect.stringContaining('none matches') });
    expect(parse(csv.stdout, { bom: true, columns: true })).toMatchObject([
      { id: ids[0], failure: 'open', step: 'check', error: `'=1+1, "no"`, 'label.note': "'@x=1" },
    ]);
    const statusOf = async (path: string, key = s.key) =>
      (await s.download({ path }, { authorization: `Bearer ${key}` })).status;
    expect([
      await statusOf('/exports/runs.csv?staus=failed'),
      await statusOf('/exports/runs.csv', 'none'),
    ]).toEqual([400, 401]);
  });

  it('finds a rare word beyond the newest runs, page by page', async () => {
    const s = await world.scene();
    const { id } = await s.run({ steps: [{ id: 'note', set: { is: '"done"' } }] }, { input: 'needle' });
    const [row] = await world.stack.sql('SELECT * FROM runs WHERE id = $1', [id]);
    const changed: Record<string, string> = {
      id: 'gen_random_uuid()',
      created_at: `created_at - n * interval '1 second'`,
      input: `to_json(CASE WHEN n > 2050 THEN 'needle' ELSE 'hay' END)`,
    };
    const columns = Object.keys(row);
    await world.stack.sql(
      `INSERT INTO runs (${columns}) SELECT ${columns.map((name) => changed[name] ?? name)}
       FROM runs, generate_series(1, 2052) n WHERE id = $1`,
      [id],
    );
    await until(async () => (await s.gql('{ runs(search: "done") { total } }')).runs.total === 2053);
    const query = `query ($after: String) {
      runs(search: "needle", first: 2, after: $after) { nodes { id } pageInfo { endCursor hasNextPage } } }`;
    const first = (await s.gql(query)).runs;
    const second = (await s.gql(query, { after: first.pageInfo.endCursor })).runs;
    expect([...first.nodes, ...second.nodes].map((run) => run.id)).toEqual(
      await find(s, { search: 'needle' }),
    );
    const exported = await (await s.download({ path: '/exports/runs.csv?q=hay' })).text();
    expect(
      new Set(
        exported
          .trim()
          .split('\r\n')
          .slice(1)
          .map((line) => /^"[^"]+/.exec(line)![0]),
      ).size,
    ).toBe(2050);
    expect([first.nodes[0].id, second.nodes.length, second.pageInfo.hasNextPage]).toEqual([id, 1, false]);
  });
}
