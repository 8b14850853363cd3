import { freePort } from '@forge/host';
import { Library } from '../library/library';
import { replay } from '../library/replaying';
import { createDatabase, type TestDatabase } from '../support/database';
import { hold } from '../support/fault-points';
import type { SceneOptions } from '../support/scene';
import { type Cut, type SqlRelay, startSqlRelay } from '../support/sql-relay';
import { until } from '../support/until';
import { useWorld } from '../support/world';

const world = useWorld({ env: { FORGE_OUTBOUND_ALLOW: '127.0.0.1' } });
const relays: SqlRelay[] = [];
let db: TestDatabase;

beforeAll(async () => {
  db = await createDatabase();
  await db.sql(`
    CREATE TABLE orders (id bigint PRIMARY KEY, total numeric(20, 2) NOT NULL); COMMENT ON TABLE orders IS 'Placed';
    CREATE TABLE payments (id serial PRIMARY KEY, note text, order_id bigint REFERENCES orders);
    INSERT INTO orders VALUES (9007199254740993, 123456789012345678.91), (2, 12.50)`);
});
afterAll(async () => {
  for (const relay of relays) relay.close();
  await db.drop();
});

/** Its database `shop` is reached through a relay. */
async function scene(fields: object = { readOnly: false }, options?: SceneOptions) {
  const [s, relay] = [await world.scene(options), await startSqlRelay(db.url)];
  relays.push(relay);
  await s.secret('SHOP', relay.url);
  await s.define([{ kind: 'database', name: 'shop', url: { secret: 'SHOP' }, ...fields }]);
  return { s, relay };
}

const sql = (query: string, ...params: unknown[]) => ({ sql: { database: 'shop', query, params } });
const pay = (note: string) => ({
  id: 'pay',
  ...sql('INSERT INTO payments (note) VALUES ($1) RETURNING id', note),
});
const paid = (note: string) => db.sql('SELECT id FROM payments WHERE note = $1', [note]);
const questionsOf = async (id: string) =>
  (await world.stack.sql('SELECT kind FROM approvals WHERE run_id = $1', [id])).map(({ kind }: any) => kind);
const TEST = 'mutation { testDatabase(name: "shop") { found error } }';

test.concurrent('exact values pass from step to step, through each, an approval and an undo', async () => {
  const { s } = await scene();
  const id = await s.begin({
    steps: [
      { id: 'find', ...sql('SELECT id, total FROM orders ORDER BY id') },
      {
        id: 'book',
        each: '{{steps.find.rows}}',
        ...sql(
          'INSERT INTO payments (order_id, note) VALUES ($1, $2) RETURNING id',
          '{{item.id}}',
          '{{item.total}}',
        ),
        undo: sql('DELETE FROM payments WHERE id = $1', '{{output.rows.0.id}}'),
      },
      { ...pay('{{steps.find.count}} orders'), approval: true },
    ],
  });
  const [card] = await s.pending(id);
  expect(card.previews).toEqual([{ sql: { ...pay('').sql, params: ['2 orders'] } }]);
  const booked = () =>
    db.sql('SELECT order_id::text, note FROM payments WHERE order_id IS NOT NULL ORDER BY 1');
  expect(await booked()).toEqual([
    { order_id: '2', note: '12.5' },
    { order_id: '9007199254740993', note: '123456789012345678.91' },
  ]);

  await s.decide(card.id, 'reject');
  await s.ended(id);
  expect((await s.cleanedUp(id)).status).toBe('succeeded');
  expect([await booked(), await paid('2 orders')]).toEqual([[], []]);
});

test.concurrent.each<[Cut, number]>([
  ['before', 2],
  ['unnoticed', 2],
  ['after', 1],
])(
  'an approved write that is cut at its commit (%s) is applied once, and nobody is asked',
  async (cut, commits) => {
    const { s, relay } = await scene();
    const committing = hold(world.stack, 'call.committing', s.workspaceId);
    const id = await s.begin({ steps: [{ ...pay(cut), approval: true }] });
    await s.decideNext(id);
    await committing.reached();
    // The server is also away when it is first asked.
    Object.assign(relay, { cuts: [cut], refusals: 2 });
    committing.release();

    const run = await s.ended(id);
    expect([run.status, run.output]).toEqual(['succeeded', { rows: await paid(cut), count: 1 }]);
    expect([relay.commits, run.visits[0].calls[0].sends, await questionsOf(id)]).toEqual([
      commits,
      1,
      ['step'],
    ]);
  },
);

test.concurrent('a person is asked when the server cannot say what became of a commit', async () => {
  const { s, relay } = await scene();
  const committing = hold(world.stack, 'call.committing', s.workspaceId);
  const id = await s.begin({ steps: [pay('unknowable')] });
  await committing.reached();
  await s.secret('SHOP', Object.assign(new URL(relay.url), { password: 'changed' }).href);
  relay.cuts.push('after');
  committing.release();

  const [question] = await s.pending(id);
  expect([question.kind, question.message]).toEqual([
    'unknownOutcome',
    expect.stringContaining('cannot say'),
  ]);
  expect(await paid('unknowable')).toHaveLength(1);
  await s.cancel(id);
});

test.concurrent(
  'a write that is cancelled or runs out of time never commits, and leaves no doubt',
  async () => {
    const { s, relay } = await scene();
    const slow = (note: string) => sql('INSERT INTO payments (note) SELECT $1 FROM pg_sleep(50)', note);
    const late = await s.run({ steps: [{ id: 'pay', ...slow('late'), timeout: '1s', retry: 1 }] });
    expect([late.error.code, await questionsOf(late.id)]).toEqual(['timeout', []]);

    const id = await s.begin({ steps: [{ id: 'pay', ...slow('cancelled') }] });
    await until(async () => (await s.read(id)).visits[0]?.calls[0]?.status === 'started');
    await s.cancel(id);
    expect((await s.ended(id)).visits[0].calls).toMatchObject([{ status: 'abandoned', sends: 0 }]);
    expect(relay.commits).toBe(0);
  },
);

test.concurrent(
  'it is read-only and for trusted runs by default, and says why it cannot be used',
  async () => {
    const { s, relay } = await scene({});
    const { password } = new URL(db.url);
    const one = { id: 'one', ...sql('SELECT $1::text AS echo', `is ${password}`) };
    expect((await s.gql(TEST)).testDatabase.found).toMatch(
      /^Connected to PostgreSQL \d.* 2 tables\.\nThis user can/,
    );
    expect((await s.run({ steps: [one] })).output.rows).toEqual([{ echo: 'is [redacted]' }]);
    expect((await s.run({ steps: [pay('refused')] })).error).toEqual({
      code: 'sql_error',
      message: expect.stringMatching(/read-only transaction \(25006\).*"readOnly: false"/),
    });

    await s.define([{ name: 'theirs', steps: [one] }], (await s.person('builder')).key);
    expect((await s.ended(await s.start({ name: 'theirs' }))).error.message).toContain(
      'lacks allowUntrusted',
    );

    await s.secret('SHOP', relay.url, { hosts: ['db.example'] });
    expect((await s.gql(TEST)).testDatabase.error).toContain(
      'may be sent only to db.example, not to postgres://127',
    );

    await s.secret('SHOP', `postgres://forge:${password}@127.0.0.1:${await freePort()}/shop`, { hosts: [] });
    const closed = await s.run({ steps: [{ ...one, retry: { attempts: 2, delay: '10ms' } }] });
    expect(closed.error.message).toMatch(/Could not connect to 127.0.0.1:\d+: .*ECONNREFUSED.*attempt 2/);
    expect(closed.visits[0].calls).toMatchObject([{ sends: 0 }]);
  },
);

test.concurrent('an agent learns the tables, reads, and writes only what a person approves', async () => {
  const add = { query: 'INSERT INTO payments (note) VALUES ($1)', params: ['by agent'] };
  const asked = [
    ['tables', {}],
    ['tables', { names: ['payments'] }],
    ['query', { query: 'SELECT total FROM orders WHERE id > $1', params: [2] }],
    ['query', { query: 'SELECT generate_series(1, 501)' }],
    ['query', add],
    ['query', { sql: 'SELECT 1' }],
    ['execute', add],
  ] as const;
  const { s, relay } = await scene();
  s.answer(() =>
    s.requests.length > 1
      ? 'Done'
      : { toolCalls: asked.map(([tool, args]) => ({ name: `shop_${tool}`, args })) },
  );
  relay.cuts.push('after');
  const id = await s.begin({ kind: 'agent', tools: ['shop/*'] }, { input: 'Pay' });
  await s.decideNext(id);
  expect((await s.ended(id)).output).toBe('Done');

  const told = s.requests[1]!.toolResults;
  expect(told).toEqual([
    '{"tables":[{"name":"orders","comment":"Placed"},{"name":"payments"}]}',
    expect.stringContaining('"order_id bigint FOREIGN KEY (order_id) REFERENCES orders(id)"'),
    '{"rows":[{"total":123456789012345678.91}],"count":1}',
    expect.stringContaining('more rows than the limit of 500'),
    expect.stringContaining('This tool only reads'),
    expect.stringContaining('The call was not made'),
    '{"rows":[],"count":1}',
  ]);
  expect([await paid('by agent'), await questionsOf(id)]).toEqual([[expect.anything()], ['tool']]);
});

test.concurrent('a try and an evaluation write nothing, and an import asks for the database', async () => {
  const { s, relay } = await scene();
  const adding = sql('INSERT INTO payments (note) VALUES ($1)', 'tried').sql;
  const steps = [
    { id: 'read', ...sql('SELECT total FROM orders WHERE id = $1', 2) },
    { id: 'write', sql: adding },
    { id: 'hidden', ...sql(`SELECT nextval('payments_id_seq')`) },
  ];
  await s.define([{ steps }]);
  const tried = steps.map(async ({ id }) => {
    const { tryStep } = await s.gql(`mutation { tryStep(name: "main", stepId: "${id}") { id } }`);
    const { output, error } = await s.ended(tryStep.id);
    return error?.message ?? output;
  });
  expect(await Promise.all(tried)).toEqual([
    { rows: [{ total: 12.5 }], count: 1 },
    { rows: [], count: 0 },
    expect.stringContaining('put "writes: true" beside its query'),
  ]);
  await s.define([{ steps: steps.slice(0, 2) }]);
  const cases = [{ input: '', expected: { rows: [{ id: 7 }], count: 1 } }];
  const evaluation = await new Library(s).evaluate({
    stubs: { write: [{ id: 7 }] },
    scorers: 'exact',
    cases,
  });
  expect([evaluation.cases[0].status, relay.commits]).toEqual(['passed', 0]);

  const text = JSON.stringify({
    kind: 'workflow',
    name: 'other',
    steps: [{ id: 'a', sql: { ...adding, database: 'absent' } }],
  });
  const query = 'query ($files: [FileInput!]!) { planImport(files: $files) { missing { kind name } } }';
  expect((await s.gql(query, { files: [{ path: 'other.json', text }] })).planImport.missing).toEqual([
    { kind: 'database', name: 'absent' },
  ]);
});

test.concurrent('a file is sent as its content, if the run has it', async () => {
  const { s } = await scene({});
  const [scan, note] = [
    await s.upload('scan.pdf', Buffer.from([0, 255, 92])),
    await s.upload('note.txt', 'März'),
  ];
  const read = sql('SELECT $1::bytea AS scan, $2::text AS note', '{{run.files.0}}', '{{run.files.1}}');
  const { output } = await s.run({ steps: [{ id: 'read', ...read }] }, { fileIds: [scan.file, note.file] });
  expect(output.rows).toEqual([{ scan: { base64: 'AP9c' }, note: 'März' }]);
  const typed = await s.run({ steps: [{ id: 'read', ...sql('SELECT $1::bytea', scan) }] });
  expect(typed.error).toMatchObject({ code: 'bad_value', message: expect.stringContaining('scan.pdf') });
});

test.concurrent('a replay runs no statement, whether it is the same, changed or new', async () => {
  const { s } = await scene();
  const find = { id: 'find', ...sql('SELECT id, total FROM orders ORDER BY id') };
  await s.define([{ steps: [find, pay('replay {{steps.find.rows.1.total}}')] }]);
  await s.ended(await s.start());
  await s.secret('SHOP', `postgres://nobody@127.0.0.1:${await freePort()}/gone`);
  expect((await replay(s)).said).toEqual([[]]);

  await s.secret('SHOP', db.url);
  await s.define([{ steps: [find, pay('replay changed'), { id: 'wipe', ...sql('DELETE FROM payments') }] }]);
  const { runs } = await replay(s);
  expect(runs[0].differences).toMatchObject([
    { kind: 'effect', summary: expect.stringContaining('would now') },
    { kind: 'arguments', fields: [{ before: 'replay 123456789012345678.91', after: 'replay changed' }] },
    { kind: 'noAnswer' },
  ]);
  expect(await db.sql(`SELECT note FROM payments WHERE note LIKE 'replay%'`)).toEqual([
    { note: 'replay 123456789012345678.91' },
  ]);
});

test('a killed worker leaves each write applied once, wherever it was', async () => {
  const killWorkers = () => Promise.all(world.stack.workers.map((worker) => worker.kill('SIGKILL')));
  await killWorkers();
  await world.stack.startWorker({ FORGE_WORKER_TIMEOUT: '4' });
  const [during, before, after] = [(await scene()).s, (await scene()).s, (await scene()).s];
  const holds = [
    hold(world.stack, 'call.committing', before.workspaceId),
    hold(world.stack, 'call.answered', after.workspaceId),
  ];
  // It sleeps until the table has a row.
  await db.sql(`CREATE TABLE go (); CREATE FUNCTION await_go() RETURNS text LANGUAGE plpgsql AS
    $$ BEGIN WHILE NOT EXISTS (SELECT FROM go) LOOP PERFORM pg_sleep(0.0499); END LOOP; RETURN 'killed during'; END $$`);
  const slow = { id: 'pay', ...sql('INSERT INTO payments (note) VALUES (await_go()) RETURNING id') };
  const runs = [
    [during, 'killed during', await during.begin({ steps: [slow] })],
    [before, 'killed before', await before.begin({ steps: [pay('killed before')] })],
    [after, 'killed after', await after.begin({ steps: [pay('killed after')] })],
  ] as const;
  await Promise.all(holds.map((each) => each.reached()));
  await until(() =>
    db.finds(
      `SELECT FROM pg_stat_activity WHERE query LIKE 'INSERT%await_go%' AND wait_event = 'PgSleep'`,
      [],
    ),
  );

  await killWorkers();
  for (const each of holds) each.release();
  await db.sql('INSERT INTO go DEFAULT VALUES');
  await world.stack.startWorker();
  for (const [s, note, id] of runs) {
    const { output } = await s.ended(id);
    expect([output, await questionsOf(id)]).toEqual([{ rows: await paid(note), count: 1 }, []]);
  }
});
