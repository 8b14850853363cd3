import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Installation, newInstallation, privateFolder, stopLaunched } from '../launcher/installation';
import { fromCommit, INSTALL_MS } from '../real/install';
import { build } from '../support/build';
import { type HttpServer, startHttpServer } from '../support/http-server';
import { until } from '../support/until';

const RELEASES = [{ name: '1', commit: '325b0e4' }];
const PATIENCE = { timeoutMs: 180_000 };
const WAITS = {
  approval: { approval: true },
  event: { wait: { event: 'paid' } },
  parent: { call: 'approval', input: 'child' },
  timer: { wait: '1m' },
};

let outside: HttpServer;

beforeAll(async () => {
  await build('api', 'worker', 'cli');
  outside = await startHttpServer(() => ({ body: {} }));
});
afterAll(() => Promise.all([stopLaunched(), outside.close()]));

async function command(forge: Installation, ...args: string[]) {
  const result = await forge.forge([...args, '--json']);
  expect(result).toMatchObject({ status: 0 });
  return result.json;
}

function reaches(forge: Installation, id: string, status: string) {
  return until(
    async () => (await forge.gql(`{ run(id: "${id}") { status } }`)).run.status === status,
    PATIENCE,
  );
}

/** By the release's own command line. */
async function fill(forge: Installation) {
  const post = (id: string) => ({ id, http: { method: 'POST', url: `${outside.url}/${id}/{{input}}` } });
  const definitions = [
    ...Object.entries(WAITS).map(([name, wait]) => ({
      kind: 'workflow',
      name,
      steps: [post('before'), { id: 'middle', ...wait }, post('after')],
    })),
    { kind: 'workflow', name: 'note', steps: [{ id: 'note', set: { n: 1 } }] },
    { kind: 'schedule', name: 'often', target: 'note', cron: '* * * * *' },
    { kind: 'collection', name: 'docs' },
  ];
  writeFileSync(join(forge.cwd, 'all.json'), JSON.stringify(definitions));
  writeFileSync(join(forge.cwd, 'depots.md'), '# Depots\n\nThe depot in Lyon opens at six.');
  await command(forge, 'apply', 'all.json');
  await command(forge, 'knowledge', 'add', 'docs', 'depots.md', '--wait');
  const { url: hook } = await command(forge, 'webhooks', 'create', 'alerts', '--target', 'note');

  const ids = {} as Record<keyof typeof WAITS, string>;
  for (const name of Object.keys(WAITS) as (keyof typeof WAITS)[]) {
    ids[name] = (await command(forge, 'run', name, '--input', name)).id;
    await reaches(forge, ids[name], 'waiting');
  }
  return { ids, hookPath: new URL(hook).pathname };
}

it.each(RELEASES)(
  'a home made by release $name carries on',
  async ({ commit }) => {
    outside.requests.length = 0;
    const sent = () => outside.requests.map(({ path }) => path).sort();
    const inputs = ['approval', 'child', 'event', 'parent', 'timer'];
    const options = { cwd: privateFolder(), env: { FORGE_OUTBOUND_ALLOW: '127.0.0.1' } };
    const old = await newInstallation({ ...options, command: [process.execPath, await fromCommit(commit)] });
    const launcher = await old.start();
    const { ids, hookPath } = await fill(old);
    await launcher.kill('SIGINT');
    await old.untilNothingRuns();
    expect(sent()).toEqual(inputs.map((input) => `/before/${input}`));

    const forge = await newInstallation(options);
    await forge.start();
    const upgradedAt = new Date().toISOString();
    const approvals = await command(forge, 'approvals', 'list');
    expect(approvals).toHaveLength(2);
    for (const { id } of approvals) await command(forge, 'approvals', 'approve', id);
    await command(forge, 'runs', 'signal', ids.event, 'paid');
    for (const id of Object.values(ids)) await reaches(forge, id, 'succeeded');
    expect(sent()).toEqual(['after', 'before'].flatMap((step) => inputs.map((input) => `/${step}/${input}`)));
    // Each went on in the workflow that the release had started.
    expect(await forge.sql('SELECT FROM lost_workflows')).toEqual([]);

    const delivery = await fetch(`${forge.url}${hookPath}?wait=30`, { method: 'POST' });
    expect(await delivery.json()).toMatchObject({ status: 'succeeded' });
    expect(JSON.stringify(await command(forge, 'knowledge', 'search', 'docs', 'Lyon'))).toContain(
      'opens at six',
    );
    const fired = `SELECT FROM runs WHERE scheduled_at > '${upgradedAt}' AND status = 'succeeded'`;
    await until(async () => (await forge.sql(fired)).length > 0, PATIENCE);
  },
  INSTALL_MS,
);
