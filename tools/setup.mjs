// Everything that a fresh clone needs before it can run: `setup.mjs [build] [chromium]`.
// Plain JavaScript with no imports but Node's, because nothing is installed yet. It writes to standard error only.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('..', import.meta.url));

/** @type {(path: string) => any} */
const readJson = (path) => JSON.parse(readFileSync(join(ROOT, path), 'utf8'));

/** @type {(message: string) => never} */
function fail(message) {
  console.error(message);
  process.exit(1);
}

function checkNode() {
  const oldest = readJson('package.json').engines.node.replace('>=', '');
  if (process.versions.node.localeCompare(oldest, 'en', { numeric: true }) < 0) {
    fail(`Forge needs Node.js ${oldest} or later, and this is ${process.versions.node}.`);
  }
}

/** npm records what it installed, as its last step. Optional packages are mostly for other systems. */
function isInstalled() {
  if (!existsSync(join(ROOT, 'node_modules/.package-lock.json'))) return false;
  const installed = readJson('node_modules/.package-lock.json').packages;
  return Object.entries(readJson('package-lock.json').packages).every(([path, wanted]) =>
    installed[path] ? installed[path].version === wanted.version : path === '' || wanted.optional,
  );
}

function install() {
  console.error('Installing dependencies');
  // The flags undo what an outer npm or NODE_ENV=production passes down. No dependency needs its install script.
  const flags = [
    '--include=dev',
    '--ignore-scripts',
    '--global=false',
    '--dry-run=false',
    `--prefix=${ROOT}`,
  ];
  const command = existsSync(join(ROOT, 'node_modules')) ? ['install', '--no-save'] : ['ci'];
  const { status } = spawnSync('npm', [...command, ...flags], { cwd: ROOT, stdio: ['ignore', 2, 2] });
  if (status !== 0) fail('The dependencies could not be installed.');
}

function build() {
  console.error('Building');
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    ['tools/nx.mjs', 'run-many', '--target=build'],
    {
      cwd: ROOT,
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'pipe'],
    },
  );
  if (status !== 0) fail(`${stdout}${stderr}\nThe build failed.`);
}

function chromium() {
  const args = ['--import=tsx', 'tests/support/install-chromium.ts'];
  spawnSync(process.execPath, args, { cwd: ROOT, stdio: ['inherit', 2, 2] });
}

checkNode();
if (!isInstalled()) install();
if (process.argv.includes('build')) build();
if (process.argv.includes('chromium')) chromium();
