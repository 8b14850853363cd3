import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Options, transform } from '@swc/core';
import { build, type Plugin } from 'esbuild';
import { version } from '../../package.json';
import swcOptions from '../swc-options.json';

export const ROOT = join(__dirname, '..', '..');

/** Nest and TypeORM read the types of decorated members, which swc records and esbuild does not. */
const decorators: Plugin = {
  name: 'decorators',
  setup(bundler) {
    bundler.onLoad({ filter: /\.ts$/ }, async ({ path }) => {
      const source = await readFile(path, 'utf8');
      if (!/(^|[\s(])@[A-Z]\w*\(/.test(source)) return undefined;
      const options = {
        ...(swcOptions as Options),
        filename: path,
        swcrc: false,
        sourceMaps: 'inline' as const,
      };
      return { contents: (await transform(source, options)).code, loader: 'js' };
    });
  },
};

/** Packages stay in node_modules. One of which nothing is used is not loaded, unless loading it is the point. */
const packages: Plugin = {
  name: 'packages',
  setup(bundler) {
    bundler.onResolve({ filter: /^[^./]/ }, ({ path }) =>
      path.startsWith('@forge/')
        ? undefined
        : { path, external: true, sideEffects: path === 'reflect-metadata' },
    );
  },
};

/** Makes a CommonJS file, `NAME.js`, of each named entry point and the project's own code that it imports. */
export async function bundle(entryPoints: Record<string, string>, outdir: string): Promise<void> {
  await build({
    absWorkingDir: ROOT,
    entryPoints,
    outdir,
    tsconfig: 'tsconfig.base.json',
    bundle: true,
    platform: 'node',
    target: 'node20.19',
    supported: { 'dynamic-import': false },
    keepNames: true,
    define: { FORGE_VERSION: JSON.stringify(version) },
    sourcemap: true,
    sourcesContent: false,
    logLevel: 'silent',
    logOverride: { 'ignored-bare-import': 'error' },
    plugins: [packages, decorators],
  });
}
