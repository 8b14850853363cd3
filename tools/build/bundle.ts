import { readFile, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { type Options, transform } from '@swc/core';
import { build, type BuildOptions, type Plugin } from 'esbuild';
import { version } from '../../package.json';
import swcOptions from '../swc-options.json';
import { licencesOf, packages } from './packages';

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

/** Functions of packages that few definitions need. Such a package is loaded at the first call, and not at start-up. */
const ON_FIRST_CALL: Record<string, string> = {
  acorn: 'parse',
  'd3-dsv': 'dsvFormat',
  'date-fns/format': 'format',
  '@noble/hashes/sha2': 'sha256',
};

const onFirstCall: Plugin = {
  name: 'on-first-call',
  setup(bundler) {
    bundler.onResolve({ filter: /^[^./]/, namespace: 'file' }, ({ path, importer }) =>
      path in ON_FIRST_CALL && !importer.includes('node_modules')
        ? { path, namespace: 'on-first-call', sideEffects: false }
        : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'on-first-call' }, ({ path }) => ({
      contents: `export const ${ON_FIRST_CALL[path]} = (...args) => require('${path}').${ON_FIRST_CALL[path]}(...args);`,
      resolveDir: ROOT,
    }));
  },
};

/** Leaves out each module of the libraries of which nothing is used, and with it the packages that it loads. */
export const onlyWhatIsUsed: Plugin = {
  name: 'only-what-is-used',
  setup(bundler) {
    bundler.onResolve({ filter: /^(\.|@forge\/)/ }, async ({ path, resolveDir, kind, pluginData }) => {
      if (pluginData || resolveDir.includes('node_modules')) return undefined;
      const found = await bundler.resolve(path, { resolveDir, kind, pluginData: true });
      return found.path.startsWith(join(ROOT, 'libs')) ? { path: found.path, sideEffects: false } : undefined;
    });
  },
};

const FORMATS = {
  commonJs: { supported: { 'dynamic-import': false } },
  /** For code that runs in other people's programs. */
  library: { define: { FORGE_IS_GUEST: 'true' }, keepNames: false },
  /** For code that needs a package with top-level await, which `require` cannot load. */
  module: { format: 'esm', outExtension: { '.js': '.mjs' } },
} satisfies Record<string, BuildOptions>;

/** Makes one file, `NAME.js` or `NAME.mjs`, of each named entry point and the code that it imports, apart from `dependencies`. */
export async function bundle(
  entryPoints: Record<string, string>,
  outdir: string,
  plugins: Plugin[] = [],
  format: keyof typeof FORMATS = 'commonJs',
): Promise<void> {
  const { metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints,
    outdir,
    tsconfig: 'tsconfig.base.json',
    bundle: true,
    platform: 'node',
    target: 'node20.19',
    keepNames: true,
    define: { FORGE_VERSION: JSON.stringify(version) },
    ...FORMATS[format],
    sourcemap: true,
    sourcesContent: false,
    metafile: true,
    logLevel: 'silent',
    logOverride: { 'ignored-bare-import': 'error' },
    plugins: [...(format === 'commonJs' ? [onFirstCall] : []), packages, decorators, ...plugins],
  });
  for (const [output, { inputs }] of Object.entries(metafile.outputs)) {
    const licences = licencesOf(Object.keys(inputs).map((input) => resolve(ROOT, input)));
    if (licences) await writeFile(resolve(ROOT, `${output}.licences.txt`), licences);
  }
}

/** One small script for other people's pages, which leaves no name behind in them. */
export async function bundleForPages(entry: string, outfile: string): Promise<void> {
  await build({
    absWorkingDir: ROOT,
    entryPoints: [entry],
    outfile,
    bundle: true,
    minify: true,
    format: 'iife',
    target: 'es2020',
    logLevel: 'silent',
  });
}
