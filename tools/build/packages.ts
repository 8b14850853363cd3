import { readdirSync, readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import type { Plugin } from 'esbuild';
import { dependencies } from '../../package.json';

/** In place of a package's own, so that Forge's source maps stay small enough to load at each start. */
const NO_MAP = `\n//# sourceMappingURL=data:application/json;base64,${btoa('{"version":3,"sources":[""],"mappings":"A"}')}`;

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;

function isDependency(specifier: string): boolean {
  return Object.hasOwn(dependencies, /^(@[^/]+\/)?[^/]+/.exec(specifier)?.[0] ?? '');
}

/**
 * A package in `dependencies` stays in node_modules. Of any other, the part that is used goes into the bundle, so that
 * an installation need not hold the rest. One of which nothing is used is not loaded, unless loading it is the point.
 */
export const packages: Plugin = {
  name: 'packages',
  setup(bundler) {
    bundler.onResolve({ filter: /^[^./#]/ }, async ({ path, importer, resolveDir, kind, pluginData }) => {
      if (pluginData || path.startsWith('@forge/')) return undefined;
      const isOurImport = !PACKAGE_FOLDER.test(importer);
      const sideEffects = !isOurImport || path === 'reflect-metadata';
      const external = { path, external: true, sideEffects };
      if (isBuiltin(path) || (isOurImport && isDependency(path))) return external;

      const found = await bundler.resolve(path, { resolveDir, kind, pluginData: true });
      if (isOurImport) return found.path ? { path: found.path, sideEffects } : undefined;
      // A copy that npm nested is of another version than the one that is installed.
      return isDependency(path) && found.path.split('node_modules').length === 2 ? external : undefined;
    });
    bundler.onLoad({ filter: /node_modules\/.*\.[cm]?js$/ }, async ({ path }) => ({
      contents: (await readFile(path, 'utf8')) + NO_MAP,
      loader: 'js',
    }));
  },
};

/** The licences of the packages that these files belong to, which ask to go with every copy. */
export function licencesOf(files: string[]): string {
  const folders = new Set(files.flatMap((file) => PACKAGE_FOLDER.exec(file)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => {
    const read = (file: string): string => readFileSync(join(folder, file), 'utf8');
    const { name, version, license } = JSON.parse(read('package.json')) as Record<string, string>;
    const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)(\.|-|$)/i.test(file));
    return [`== ${name} ${version} (${license})`, ...texts.map(read)].join('\n\n');
  });
  return notices.join('\n\n');
}
