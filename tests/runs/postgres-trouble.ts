import { hold } from '../support/fault-points';
import { type PostgresRelay, startPostgresRelay } from '../support/postgres-relay';
import { until } from '../support/until';
import { overWebsocket } from '../support/websocket';
import { never, type World } from '../support/world';
import { freesTheLockOfAFrozenWorker, keepsResultsThroughSilence, type Processes } from './outages';

const pay = { id: 'pay', tool: 'billing/pay' };
const paid = { pay: () => 'paid' };

/** Leaves the stack with no worker. */
export function troubleWithPostgres(world: World): void {
  test('a result is kept through the loss of every Postgres connection', async () => {
    const s = await world.scene({ tools: paid });
    const answered = hold(world.stack, 'call.answered', s.workspaceId);
    const id = await s.begin({ steps: [pay, { id: 'ask', prompt: '{{previous}}' }] });
    await answered.reached();
    const dropConnections = () =>
      world.stack.sql(
        `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
       WHERE datname = current_database() AND application_name LIKE 'forge%'`,
      );
    await dropConnections();
    answered.release();
    await dropConnections();
    await until(() => s.requests.length > 0);
    expect((await until(() => s.ended(id).catch(() => undefined))).status).toBe('succeeded');
    expect([s.prompts[0], s.billing.calls.length]).toEqual(['paid', 1]);
  });

  describe('with Postgres in trouble', () => {
    let relay: PostgresRelay;
    let processes: Processes;

    beforeAll(async () => {
      await Promise.all(world.stack.workers.map((worker) => worker.kill('SIGKILL')));
      relay = await startPostgresRelay(world.stack.database.url);
      const env = {
        DATABASE_URL: relay.url,
        FORGE_DATABASE_TIMEOUT: '2',
        FORGE_DRAIN_TIMEOUT: '1',
        FORGE_SWEEP_INTERVAL: '86400',
      };
      const [api, worker] = await Promise.all([world.stack.startApi(env), world.stack.startWorker(env)]);
      processes = { api, worker };
    });
    afterAll(() => relay.close());

    test('a frozen worker loses its lock, and those who wait for it leave the API its connections', () =>
      freesTheLockOfAFrozenWorker(world, processes));

    // Before the silence, which can leave a transaction open that this test's DDL would wait for.
    test('a full disk is the cause that a start and /readyz give', async () => {
      const s = await world.scene();
      await s.define([{ steps: [{ id: 'note', set: { n: 1 } }] }]);
      await world.stack.sql(`
      CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
      CREATE TRIGGER no_room BEFORE INSERT ON runs FOR EACH ROW
        WHEN (NEW.workspace_id = '${s.workspaceId}') EXECUTE FUNCTION no_room()`);
      const { url } = processes.api;
      const cause = expect.stringContaining("The database's disk is full");
      const start = () => s.start({}, { url }).catch((error) => error);
      await until(async () => (await start()).code === 'UNAVAILABLE');
      expect(await start()).toMatchObject({ code: 'UNAVAILABLE', message: cause });
      const ready = await fetch(`${url}/readyz`);
      expect([ready.status, await ready.json()]).toMatchObject([503, { cause }]);
      await world.stack.sql('DROP FUNCTION no_room CASCADE');
      expect((await s.ended(await s.start({}, { url }))).status).toBe('succeeded');
    });

    test('requests that fail in an outage share one line of the log, with no stack', async () => {
      const { url, output } = processes.api;
      const ask = () => world.stack.gql('{ runs { total } }', {}, { url }).catch((error) => error);
      const before = output().length;
      const restore = relay.cut();
      const failed = [await ask(), await ask(), await ask()];
      const others = [`/v1/models`, '/exports/runs.csv'].map((path) =>
        fetch(url + path, { headers: { authorization: `Bearer ${world.stack.operatorKey}` } }),
      );
      const statuses = (await Promise.all(others)).map(({ status }) => status);
      restore();
      await until(async () => (await ask()).runs);

      const ids = new Set(failed.map(({ extensions }) => extensions.details.errorId));
      expect([ids.size, statuses]).toEqual([1, [500, 500]]);
      const logged = await until(() => output().includes([...ids][0]) && output().slice(before));
      expect([logged.match(/"level":"error"/g)?.length, logged.includes('"stack"')]).toEqual([1, false]);
    });

    test('silent connections are replaced, the one that listens too, and answers are kept', async () => {
      const listeners = () =>
        world.stack.sql(
          `SELECT FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'LISTEN%'`,
        );
      const before = (await listeners()).length;
      const { url } = processes.api;
      const changes = overWebsocket(
        'subscription { runsChanged { revision } }',
        {},
        { url, key: world.stack.operatorKey },
      );
      await changes.next();
      await changes.return(undefined);
      await until(async () => (await listeners()).length === before + 1);

      await keepsResultsThroughSilence(world, processes, relay.silence);
      await until(async () => (await listeners()).length >= before + 2);
    });

    test('a message that missed Temporal does not wait for a rare sweep', async () => {
      await world.stack.sql(`
      UPDATE temporal_namespaces SET swept_at = now() - interval '1 minute';
      INSERT INTO run_outbox (id, run_id, kind, key, created_at)
      VALUES (gen_random_uuid(), gen_random_uuid(), 'wake', 'missed', now() - interval '1 minute')`);
      await until(
        async () => (await world.stack.sql(`SELECT FROM run_outbox WHERE key = 'missed'`)).length === 0,
      );
    });

    test('SIGTERM is obeyed with every connection silent and a call that never ends', async () => {
      const s = await world.scene({ tools: { pay: never } });
      await s.begin({ steps: [pay] });
      await until(() => s.billing.calls.length === 1);
      relay.silence();
      const both = Object.values(processes);
      await Promise.all(both.map((each) => each.kill('SIGTERM')));
      expect(await Promise.all(both.map(({ exited }) => exited))).toEqual([0, 0]);
    });
  });
}
