import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import ts from 'typescript';
import tsconfig from '../../tsconfig.base.json';
import { bundle, onlyWhatIsUsed, ROOT } from './bundle';

const ALIASES: Record<string, string[] | undefined> = tsconfig.compilerOptions.paths;

/**
 * Writes `index.js` and `index.d.ts`. One CommonJS file serves `import` and `require` alike, so a program that does
 * both has one copy of each class.
 */
export async function buildLibrary(entry: string, outdir: string): Promise<void> {
  await rm(outdir, { recursive: true, force: true });
  await bundle({ index: entry }, outdir, [onlyWhatIsUsed], 'library');

  // Each module's declarations go to its own path under `types`, and so do those of whatever they import.
  const modules = new Set([entry.replace(/\.ts$/, '')]);
  await writeFile(join(outdir, 'index.d.ts'), `export * from './types/${[...modules].join()}';\n`);
  for (const module of modules) {
    const declarations = (await declarationsOf(module)).replace(/(?<=from ')[^']+(?=';$)/gm, (specifier) => {
      const imported = resolveImport(module, specifier);
      modules.add(imported);
      return `./${relative(dirname(module), imported)}`;
    });
    const path = join(outdir, 'types', `${module}.d.ts`);
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, declarations);
  }
}

/** From that file alone, which takes a fraction of a compilation. The type of each export must be written out. */
async function declarationsOf(module: string): Promise<string> {
  const fileName = `${module}.ts`;
  const source = await readFile(join(ROOT, fileName), 'utf8');
  const { outputText, diagnostics = [] } = ts.transpileDeclaration(source, {
    fileName,
    reportDiagnostics: true,
  });
  if (diagnostics.length === 0) return outputText;
  const host = { getCanonicalFileName: String, getCurrentDirectory: () => ROOT, getNewLine: () => '\n' };
  throw new Error(ts.formatDiagnostics(diagnostics, host));
}

function resolveImport(module: string, specifier: string): string {
  if (specifier.startsWith('.')) return join(dirname(module), specifier);
  const [path] = ALIASES[specifier] ?? [];
  if (path) return join(path.replace(/\.ts$/, ''));
  throw new Error(`The published types of ${module}.ts need ${specifier}, which a user may not have.`);
}
