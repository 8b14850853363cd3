import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { newcomerEnv } from '../launcher/installation';
import { INSTALL_MS } from '../real/install';
import { ROOT } from '../support/build';
import { startModelServer } from '../support/model-server';
import { mustRun } from '../support/run-command';
import { connectModel, shopModel } from './model';
import { Reader } from './reader';

// Not in this test run's folder, from which Node would find the checkout's packages.
const outside = mkdtempSync(join(tmpdir(), 'forge-installed-'));
const env = newcomerEnv();

afterAll(() => rmSync(outside, { recursive: true, force: true }));

/** What to give `npm install`. Both hold what is committed. */
const SOURCES = {
  'a git URL': () => Promise.resolve(`git+file://${ROOT}`),
  async 'the tarball'() {
    const cwd = join(outside, 'clone');
    await mustRun('git', ['clone', '--quiet', ROOT, cwd]);
    const { json } = await mustRun('npm', ['pack', '--json', `--pack-destination=${outside}`], { cwd, env });
    rmSync(cwd, { recursive: true });
    return join(outside, json[0].filename);
  },
};

it.each(Object.entries(SOURCES))(
  'installed from %s, Forge runs the first guide',
  async (_name, source) => {
    const cwd = mkdtempSync(join(outside, 'project-'));
    writeFileSync(join(cwd, 'package.json'), '{ "private": true }');
    await mustRun('npm', ['install', '--no-audit', '--no-fund', await source()], { cwd, env });

    const model = await startModelServer(shopModel);
    const reader = await Reader.arrive({}, { installed: join(cwd, 'node_modules', 'forge') });
    try {
      await reader.follow('set-up');
      await reader.follow('first-agent', {
        'connect-model': () => connectModel(reader, model.url, { id: 'small' }),
      });
      expect(model.requests.at(-1)?.system).toContain('homeware shop');
      expect(await (await fetch(reader.forge.url)).text()).toContain('<script');
    } finally {
      await Promise.all([reader.leave(), model.close()]);
    }
  },
  INSTALL_MS,
);
