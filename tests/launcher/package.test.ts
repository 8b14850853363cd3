import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, relative } from 'node:path';
import { findPostgres, findTemporal } from '@forge/host';
import { transformSync } from '@swc/core';
import { build, distPath, ROOT } from '../support/build';
import { startHttpServer } from '../support/http-server';
import { mustRun, runCommand } from '../support/run-command';
import { until } from '../support/until';
import { type Installation, newcomerEnv, newInstallation, privateFolder, stopLaunched } from './installation';

const NOT_IN_A_CLONE = ['node_modules', 'dist', 'coverage', '.git', '.forge', '.nx', '.env'];
const NOBODY = 65534;

/** Outside the test run's folder, whose node_modules would hide a dependency that the package forgot. */
const project = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'forge-package-')));
const installed = join(project, 'node_modules', 'forge');
const bin = join(project, 'node_modules', '.bin', 'forge');

const clone = privateFolder();
const cloneEnv = { ALREADY_BUILT: distPath() };

beforeAll(async () => {
  await build('api', 'worker', 'cli', 'console', 'sdk');
  fs.cpSync(ROOT, clone, {
    recursive: true,
    filter: (path) => !NOT_IN_A_CLONE.includes(relative(ROOT, path)),
  });
  fs.symlinkSync(join(ROOT, 'node_modules'), join(clone, 'node_modules'));
  fs.renameSync(join(clone, 'tools/build/main.ts'), join(clone, 'tools/build/real-main.ts'));
  fs.copyFileSync(join(__dirname, 'copy-build.ts'), join(clone, 'tools/build/main.ts'));
  const env = { ...newcomerEnv(), ...cloneEnv };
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
  const { id } = await json('run', 'hello');
  const approval = await until(async () =>
    (await json('approvals', 'list')).find((one: any) => one.runId === id),
  );
  await json('approvals', 'approve', approval.id);
  expect(await json('runs', 'watch', id)).toMatchObject({ status: 'succeeded' });
}

async function expectToolsToWork({ forge, cwd }: Installation): Promise<void> {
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
  fs.writeFileSync(join(cwd, 'tools.json'), JSON.stringify({ kind: 'workflow', name: 'tools', steps }));
  await forge(['apply', 'tools.json']);
  const { json } = await forge(['run', 'tools', '--wait', '--json']).finally(() => site.close());
  expect(json.steps).toMatchObject([
    { output: '# Hi' },
    { output: { files: ['chart.svg'] } },
    { output: 4, log: '["chart.svg"]' },
    { output: { all: 'AD64' } },
  ]);
}

/** Saves a program in the project that has installed Forge, and returns its name. */
function program(name: string, source: string): string {
  fs.writeFileSync(join(project, name), source);
  return name;
}

function clientExampleOf(page: string): string {
  return /```ts\n(import \{ ForgeClient .*?)```/s.exec(fs.readFileSync(join(ROOT, page), 'utf8'))![1]!;
}

async function expectClientExamplesToWork({ forge, url }: Installation): Promise<void> {
  const { key } = (await forge(['keys', 'create', 'shop', '--role', 'member', '--json'])).json;
  const options = { cwd: project, env: { FORGE_URL: url, FORGE_API_KEY: key } };
  const manual = transformSync(clientExampleOf('docs/reference/client.md'), {
    swcrc: false,
    jsc: { parser: { syntax: 'typescript' }, target: 'es2022' },
  });
  const programs = [program('readme.mjs', clientExampleOf('README.md')), program('manual.mjs', manual.code)];
  expect(
    await Promise.all(programs.map((name) => runCommand(process.execPath, [name], options))),
  ).toMatchObject([
    { status: 0, stderr: '', stdout: "{ greeting: 'Hello, team!', total: 37.5 }\n" },
    { status: 0, stderr: '', stdout: expect.stringMatching(/^quote .*^done succeeded\n37\.5\n$/ms) },
  ]);
}

it('holds all that is built, and of its dependencies only what this machine needs to run it', () => {
  expect(fs.readdirSync(join(installed, 'dist'))).toEqual(fs.readdirSync(distPath()));
  const modules = join(project, 'node_modules');
  const present = ['pg', 'jest', 'vite', 'typeorm'].filter((name) => fs.existsSync(join(modules, name)));
  expect(present).toEqual(['pg']);
  expect(fs.readdirSync(join(modules, '@temporalio/core-bridge/releases'))).toHaveLength(1);
  expect(fs.readFileSync(join(installed, 'dist/api.js.licences.txt'), 'utf8')).toMatch(/^== typeorm .*MIT/m);
});

it('has a client that loads nothing else and changes no global, with types for ESM and CommonJS', async () => {
  const loading = `const { stringify } = JSON;
    const { ForgeClient } = require('forge');
    import('forge').then((esm) => console.log(stringify({
      files: Object.keys(require.cache), sameClass: esm.ForgeClient === ForgeClient, sameJson: JSON.stringify === stringify,
    })));`;
  expect((await mustRun(process.execPath, ['-e', loading], { cwd: project })).json).toEqual({
    files: [join(installed, 'dist/client/index.js')],
    sameClass: true,
    sameJson: true,
  });

  const commonJs = `import { ForgeClient, ForgeClientError, type Run } from 'forge';
    interface Order { id: bigint }
    export const start = (vars: Order): Promise<Run> => new ForgeClient().start('a', { vars });
    // @ts-expect-error There is no such decision.
    void new ForgeClient().decide('id', 'maybe');
    // @ts-expect-error There is no such status.
    export const isDone = (run: Run) => run.status === 'done';
    // @ts-expect-error There is no such code.
    export const isLost = (error: ForgeClientError) => error.code === 'LOST';`;
  const files = [
    program('readme.mts', clientExampleOf('README.md')),
    program('manual.mts', clientExampleOf('docs/reference/client.md')),
    program('consumer.cts', commonJs),
  ];
  const flags = '--noEmit --strict --module node16 --target es2022 --skipDefaultLibCheck'.split(' ');
  const tsc = [require.resolve('typescript/bin/tsc'), ...flags, ...files];
  expect(await runCommand(process.execPath, tsc, { cwd: project })).toMatchObject({ status: 0, stdout: '' });
});

it('serves the console, and runs an example, the tools and the client, for an ordinary user with no conda', async () => {
  const cwd = join(project, 'user');
  fs.mkdirSync(cwd, { mode: 0o700 });
  const account = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (account) fs.chownSync(cwd, account.uid, account.gid);

  const search = { env: process.env, report: () => {}, signal: new AbortController().signal };
  const postgres = await findPostgres({ account }, search);
  // Copies, since the originals may lie where this user cannot go.
  for (const path of [process.execPath, await findTemporal(undefined, search)])
    fs.copyFileSync(path, join(cwd, basename(path).replace(/-v.*/, '')));
  const noConda = { PATH: `${cwd}:${postgres}`, HOME: cwd, XDG_CACHE_HOME: '', MAMBA_EXE: '', CONDA_EXE: '' };
  const env = { ...noConda, FORGE_OUTBOUND_ALLOW: '127.0.0.1' };

  const forge = await newInstallation({ command: [bin], cwd, env, ...account });
  expect((await forge.start()).output()).not.toMatch(/Installing|Downloading/);
  expect(fs.statSync(join(forge.home, 'postgres', 'data')).uid).toBe(fs.statSync(cwd).uid);
  await expectConsole(forge);
  expect(await forge.forge(['apply', join(installed, 'examples', 'hello.yaml')])).toMatchObject({
    status: 0,
  });
  await Promise.all([
    expectExampleToSucceed(forge),
    expectToolsToWork(forge),
    expectClientExamplesToWork(forge),
  ]);
}, 240_000);

it('starts from the clone with `npm start`, and stops when npm is killed', async () => {
  const forge = await newInstallation({ command: ['npm'], cwd: clone, env: cloneEnv });
  const npm = forge.spawn('start');
  await npm.waitFor(() => npm.stdout().includes(`Forge is ready at ${forge.url}`));
  await expectConsole(forge);
  await npm.kill('SIGKILL');
  await forge.untilNothingRuns();
});
