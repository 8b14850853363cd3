import { hash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cachedFromConda, cacheFolder, installFromConda, withLock } from '@forge/host';
import { ROOT } from '../support/build';
import { mustRun } from '../support/run-command';

/** For the `beforeAll` that installs a peer. */
export const INSTALL_MS = 30 * 60_000;

const CACHE = join(cacheFolder(process.env), 'real-peers');

function report(message: string): void {
  process.stderr.write(`${message}\n`);
}

/** A folder in the cache, which is filled once for each `recipe`. */
async function cached(name: string, recipe: string[], fill: (folder: string) => Promise<unknown>) {
  const folder = join(CACHE, `${name}-${hash('sha256', recipe.join('\n')).slice(0, 8)}`);
  const finished = join(folder, '.finished');
  await withLock(`${folder}.lock`, async () => {
    if (existsSync(finished)) return;
    report(`Installing ${name} into ${folder} (only this once)`);
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    await fill(folder);
    writeFileSync(finished, '');
  });
  return folder;
}

/** Returns the folder that holds their `node_modules`. */
export function fromNpm(name: string, packages: string[]): Promise<string> {
  return cached(name, packages, (folder) =>
    mustRun('npm', ['install', `--prefix=${folder}`, '--ignore-scripts', '--no-audit', ...packages]),
  );
}

/** Forge as it was at a commit of this repository, built. Returns the path of its command. */
export async function fromCommit(commit: string): Promise<string> {
  const clone = await cached('forge', [commit], async (cwd) => {
    await mustRun('git', ['clone', '--quiet', '--no-checkout', ROOT, cwd]);
    await mustRun('git', ['checkout', '--quiet', commit], { cwd });
    await mustRun(process.execPath, ['tools/setup.mjs', 'build'], { cwd });
  });
  return join(clone, 'dist/forge.js');
}

/** Returns the `bin` folder of their virtual environment. */
export async function fromPyPi(name: string, packages: string[]): Promise<string> {
  const environment = await cached(name, packages, async (folder) => {
    await mustRun('python3', ['-m', 'venv', folder]);
    await mustRun(join(folder, 'bin/pip'), ['install', '--quiet', ...packages]);
  });
  return join(environment, 'bin');
}

/** Returns their `bin` folder. */
export async function fromConda(name: string, specs: string[]): Promise<string> {
  const wanted = { title: name, name: join('real-peers', name), specs };
  const search = { env: process.env, report, signal: AbortSignal.timeout(INSTALL_MS) };
  const bin = cachedFromConda(wanted, process.env) ?? (await installFromConda(wanted, search));
  if (!bin) throw new Error(`${name} comes from conda-forge, through micromamba, mamba or conda.`);
  return bin;
}

/** Returns the path of the model's GGUF file. */
export async function fromHuggingFace(model: string): Promise<string> {
  const script = join(__dirname, 'to-gguf.py');
  const converted = await cached(model.replace('/', '-'), [readFileSync(script, 'utf8')], async (folder) => {
    const packages = ['gguf==0.19.0', 'huggingface_hub==2.8.0', 'ml_dtypes==0.7.0', 'safetensors==0.8.0'];
    const python = join(await fromPyPi('converter', packages), 'python');
    const downloads = join(folder, 'downloads');
    const env = { ...process.env, HF_HUB_DISABLE_TELEMETRY: '1' };
    await mustRun(python, [script, model, downloads, join(folder, 'model.gguf')], { env });
    rmSync(downloads, { recursive: true });
  });
  return join(converted, 'model.gguf');
}
