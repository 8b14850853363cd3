import { startHttpServer } from '../support/http-server';
import { until } from '../support/until';
import { gate } from '../support/world';
import type { Installation } from './installation';

const PATIENCE = { timeoutMs: 90_000 };

/** Runs in every kind of wait, to be taken through the loss of their workflows. */
export async function startInFlight(forge: Installation) {
  const over = gate();
  let isOver = false;
  const outside = await startHttpServer(async ({ path }) => {
    if (path === '/slow') await over;
    if (path === '/alert' && !isOver) return { status: 503, headers: { 'retry-after': '3600' } };
    return { status: path.startsWith('/refused') ? 400 : 200, body: {} };
  });
  const sent = (path: string) => outside.requests.filter((request) => request.path === path).length;
  const post = (id: string, path = id) => ({ id, http: { method: 'POST', url: `${outside.url}/${path}` } });
  const hold = { id: 'hold', wait: { event: 'go' } };
  const refused = (path: string) => ({ ...post('refused', path), retry: { attempts: 2, delay: '1h' } });
  const flows = {
    asking: { steps: [post('before'), { ...post('approved'), approval: true }], notify: ['alerts'] },
    sending: { steps: [{ ...post('slow'), timeout: '10m' }, post('after')] },
    sleeping: { steps: [{ id: 'rest', wait: '1h' }] },
    hurried: { steps: [hold], limits: { timeout: '1h' } },
    retrying: { steps: [post('first'), refused('refused')] },
    items: { steps: [{ ...refused('refused-{{item}}'), each: ['a', 'b'], concurrency: 2 }] },
    family: {
      steps: [{ id: 'children', each: ['x', 'y'], concurrency: 2, call: 'child', input: '{{item}}' }],
    },
  };
  const definitions = [
    ...Object.entries(flows).map(([name, flow]) => ({ kind: 'workflow', name, ...flow })),
    {
      kind: 'workflow',
      name: 'child',
      steps: [post('born', 'born-{{input}}'), { ...post('grown', 'grown-{{input}}'), approval: true }],
    },
    {
      kind: 'channel',
      name: 'alerts',
      type: 'webhook',
      url: `${outside.url}/alert`,
      signingSecret: { secret: 'SIGNING' },
    },
    { kind: 'collection', name: 'docs' },
    { kind: 'schedule', name: 'rarely', target: 'sleeping', cron: '@yearly' },
  ];
  await forge.gql(
    `mutation { setSecret(input: { name: "SIGNING", value: "whsec_${'a'.repeat(32)}" }) { name } }`,
  );
  await forge.gql(
    `mutation { applyDefinitions(files: [{ path: "all.json", text: ${JSON.stringify(JSON.stringify(definitions))} }]) { items { name } } }`,
  );
  const ids = {} as Record<keyof typeof flows, string>;
  for (const name of Object.keys(flows) as (keyof typeof flows)[])
    ids[name] = (await forge.gql(`mutation { startRun(name: "${name}") { id } }`)).startRun.id;

  const read = async (id: string) =>
    (await forge.gql(`{ run(id: "${id}") { status error { code message } } }`)).run;
  const reaches = (id: string, status: string) =>
    until(async () => (await read(id)).status === status, PATIENCE);
  for (const id of Object.values(ids)) if (id !== ids.sending) await reaches(id, 'waiting');
  const count = async (from: string) => (await forge.sql(`SELECT FROM ${from}`)).length;
  await until(
    async () =>
      sent('/slow') === 1 &&
      (await count(`run_visits WHERE wait_reason = 'retry'`)) === 3 &&
      (await count(`approvals WHERE status = 'pending'`)) === 3 &&
      (await count(`notice_sends WHERE status = 'pending' AND attempts = 1`)) === 1,
    PATIENCE,
  );

  return {
    ids,
    close: () => outside.close(),

    /** With no worker at work, so that the job's workflow has started and has all its work before it. */
    async queueJob() {
      await forge.gql(
        `mutation { addDocument(collection: "docs", name: "a.txt", content: "${btoa('Some words')}") { effect } }`,
      );
      await until(async () => (await count(`run_outbox WHERE kind = 'ingest'`)) === 0, PATIENCE);
    },

    /** While they have no workflows. Only what Postgres holds can then tell them that their times have come. */
    async passAnHour() {
      await forge.sql(`
        UPDATE run_visits SET started_at = started_at - interval '1 hour' WHERE run_id = '${ids.sleeping}';
        UPDATE run_visits SET wake_at = wake_at - interval '1 hour' WHERE wait_reason = 'retry' AND step_id = 'refused' AND item <> 1`);
      isOver = true;
    },

    async expectResumed() {
      // Its call is asked about, as its activity is gone, until the answer settles that.
      await reaches(ids.sending, 'waiting');
      over.open();
      for (const { id } of await forge.sql(
        `SELECT id FROM approvals WHERE status = 'pending' AND kind <> 'unknownOutcome'`,
      ))
        await forge.gql(`mutation { decideApproval(id: "${id}", decision: approve) { id } }`);
      for (const id of [ids.asking, ids.sending, ids.sleeping, ids.family]) await reaches(id, 'succeeded');

      // Each had one attempt left. The item whose time has not come waits on.
      await reaches(ids.retrying, 'failed');
      expect((await read(ids.retrying)).error.message).toContain('(attempt 2)');
      const items = `SELECT status, attempt FROM run_visits WHERE run_id = '${ids.items}' AND item >= 0 ORDER BY item`;
      await until(async () => (await forge.sql(items))[0].status === 'failed', PATIENCE);
      expect(await forge.sql(items)).toEqual([
        { status: 'failed', attempt: 2 },
        { status: 'waiting', attempt: 2 },
      ]);
      await until(async () => (await count('documents WHERE passages > 0')) === 1, PATIENCE);
      await until(() => sent('/alert') === 2, PATIENCE);
      const paths = [...new Set(outside.requests.map(({ path }) => path))];
      expect(Object.fromEntries(paths.map((path) => [path.slice(1), sent(path)]))).toEqual({
        ...{ before: 1, approved: 1, alert: 2, slow: 1, after: 1, first: 1 },
        ...{ refused: 2, 'refused-a': 2, 'refused-b': 1 },
        ...{ 'born-x': 1, 'born-y': 1, 'grown-x': 1, 'grown-y': 1 },
      });
    },
  };
}
