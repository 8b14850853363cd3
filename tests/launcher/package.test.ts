import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, relative } from 'node:path';
import { findPostgres, findTemporal } from '@forge/host';
import { ROOT } from '../support/build';
import { startHttpServer } from '../support/http-server';
import { mustRun } from '../support/run-command';
import { until } from '../support/until';
import { type Installation, newcomerEnv, newInstallation, privateFolder, stopLaunched } from './installation';

const NOT_IN_A_CLONE = ['node_modules', 'dist', 'coverage', '.git', '.forge', '.nx', '.env'];
const NOBODY = 65534;

/** Outside the test run's folder, whose node_modules would hide a dependency that the package forgot. */
const project = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'forge-package-')));
const installed = join(project, 'node_modules', 'forge');
const bin = join(project, 'node_modules', '.bin', 'forge');

const clone = privateFolder();

beforeAll(async () => {
  fs.cpSync(ROOT, clone, {
    recursive: true,
    filter: (path) => !NOT_IN_A_CLONE.includes(relative(ROOT, path)),
  });
  fs.symlinkSync(join(ROOT, 'node_modules'), join(clone, 'node_modules'));
  const env = newcomerEnv();
  const { json } = await mustRun('npm', ['pack', '--json', `--pack-destination=${project}`], {
    cwd: clone,
    env,
  });

  fs.chmodSync(project, 0o755);
  fs.writeFileSync(join(project, 'package.json'), '{ "private": true }');
  // The locked versions are in npm's cache since `npm ci`, and npm drops those that the package does not ask for.
  fs.copyFileSync(join(ROOT, 'package-lock.json'), join(project, 'package-lock.json'));
  const flags = ['--offline', '--no-audit', '--no-fund', '--no-update-notifier'];
  await mustRun('npm', ['install', ...flags, `./${json[0].filename}`], { cwd: project, env });
}, 600_000);

afterEach(stopLaunched);
afterAll(() => fs.rmSync(project, { recursive: true, force: true }));

async function expectConsole({ url }: Installation): Promise<void> {
  const script = /<script[^>]+src="([^"]+)"/.exec(await (await fetch(url)).text())?.[1];
  expect(script).toBeDefined();
  const response = await fetch(new URL(script!, url));
  expect(response.headers.get('content-type')).toContain('javascript');
  expect(await response.text()).not.toBe('');
}

async function expectExampleToSucceed({ forge }: Installation): Promise<void> {
  const json = async (...args: string[]) => {
    const result = await forge([...args, '--json']);
    expect(result).toMatchObject({ status: 0 });
    return result.json;
  };
  await json('apply', join(installed, 'examples', 'hello.yaml'));
  const { id } = await json('run', 'hello');
  const approval = await until(async () =>
    (await json('approvals', 'list')).find((one: any) => one.runId === id),
  );
  await json('approvals', 'approve', approval.id);
  const ended = await until(
    async () => {
      const run = await json('runs', 'get', id);
      return !['queued', 'running', 'waiting'].includes(run.status) && run;
    },
    { timeoutMs: 60_000 },
  );
  expect(ended).toMatchObject({ status: 'succeeded' });
}

it('brings its own dependencies, and none that only development needs', () => {
  const present = ['pg', 'jest', 'vite'].filter((name) => fs.existsSync(join(project, 'node_modules', name)));
  expect(present).toEqual(['pg']);
});

it('serves the console, runs an example, reads a page, draws a chart and runs code', async () => {
  const env = { FORGE_OUTBOUND_ALLOW: '127.0.0.1' };
  const forge = await newInstallation({ command: [bin], cwd: project, env });
  await forge.start();
  await expectConsole(forge);
  await expectExampleToSucceed(forge);

  const site = await startHttpServer(() => ({
    headers: { 'content-type': 'text/html' },
    body: '<h1>Hi</h1>',
  }));
  const steps = [
    { id: 'page', tool: 'web/fetch', args: { url: site.url } },
    { id: 'chart', tool: 'chart/render', args: { spec: { data: { values: [{}] }, mark: 'bar' } } },
    { id: 'script', code: 'console.log(previous.files); return steps.page.length' },
    { id: 'lazy', set: { all: "formatTime(now(), 'G') + toCsv([[size(sha256(''))]])" } },
  ];
  fs.writeFileSync(join(project, 'tools.json'), JSON.stringify({ kind: 'workflow', name: 'tools', steps }));
  await forge.forge(['apply', 'tools.json']);
  const { json } = await forge.forge(['run', 'tools', '--wait', '--json']).finally(() => site.close());
  expect(json.steps).toMatchObject([
    { output: '# Hi' },
    { output: { files: ['chart.svg'] } },
    { output: 4, log: '["chart.svg"]' },
    { output: { all: 'AD64' } },
  ]);
});

it('does the same for an ordinary user who has Postgres and Temporal installed, and no conda', async () => {
  const cwd = join(project, 'user');
  fs.mkdirSync(cwd, { mode: 0o700 });
  const account = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (account) fs.chownSync(cwd, account.uid, account.gid);

  const search = { env: process.env, report: () => {}, signal: new AbortController().signal };
  const postgres = await findPostgres({ account }, search);
  // Copies, since the originals may lie where this user cannot go.
  for (const program of [process.execPath, await findTemporal(undefined, search)])
    fs.copyFileSync(program, join(cwd, basename(program).replace(/-v.*/, '')));
  const env = { PATH: `${cwd}:${postgres}`, HOME: cwd, XDG_CACHE_HOME: '', MAMBA_EXE: '', CONDA_EXE: '' };

  const forge = await newInstallation({ command: [bin], cwd, env, ...account });
  expect((await forge.start()).output()).not.toMatch(/Installing|Downloading/);
  expect(fs.statSync(join(forge.home, 'postgres', 'data')).uid).toBe(fs.statSync(cwd).uid);
  await expectConsole(forge);
  await expectExampleToSucceed(forge);
});

it('starts from the clone with `npm start`, and stops when npm is killed', async () => {
  const forge = await newInstallation({ command: ['npm'], cwd: clone });
  const npm = forge.spawn('start');
  await npm.waitFor(() => npm.stdout().includes(`Forge is ready at ${forge.url}`));
  await expectConsole(forge);
  await npm.kill('SIGKILL');
  await forge.untilNothingRuns();
});
