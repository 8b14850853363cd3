// `check-code.mjs server|console`: tsc and ESLint in one process, so that they share the compiler's work.
// With LINT_CACHE set, ESLint skips unchanged files, and so can miss what a change of type does to them.
import { join } from 'node:path';
import { ESLint } from 'eslint';
import ts from 'typescript';
import { TYPED_FILES } from '../eslint.config.mjs';

const PARTS = {
  server: { project: 'tsconfig.json', folder: '.', ignorePatterns: ['apps/console'] },
  console: { project: 'apps/console/tsconfig.json', folder: 'apps/console', ignorePatterns: [] },
};

const formatting = {
  getCanonicalFileName: (name) => name,
  getCurrentDirectory: ts.sys.getCurrentDirectory,
  getNewLine: () => ts.sys.newLine,
};

/** @type {(project: string) => ts.Program} */
function createProgram(project) {
  const { fileNames, options, errors } = ts.getParsedCommandLineOfConfigFile(
    join(process.cwd(), project),
    undefined,
    {
      ...ts.sys,
      onUnRecoverableConfigFileDiagnostic(diagnostic) {
        throw new Error(ts.formatDiagnostic(diagnostic, formatting));
      },
    },
  );
  const host = { ...ts.createCompilerHost(options), jsDocParsingMode: ts.JSDocParsingMode.ParseForTypeInfo };
  return ts.createProgram({ rootNames: fileNames, options, host, configFileParsingDiagnostics: errors });
}

const part = process.argv[2];
const { project, folder, ignorePatterns } = PARTS[part];
const program = createProgram(project);
const typeErrors = ts.getPreEmitDiagnostics(program);
process.stdout.write(ts.formatDiagnostics(typeErrors, formatting));

// ESLint's cache takes a hash of the settings, which include the program.
program.toJSON = () => project;
const eslint = new ESLint({
  ignorePatterns,
  cache: Boolean(process.env.LINT_CACHE),
  cacheLocation: `node_modules/.cache/eslint-${part}`,
  overrideConfig: {
    ...TYPED_FILES,
    languageOptions: { parserOptions: { project: null, programs: [program] } },
  },
});
const results = await eslint.lintFiles(folder);
process.stdout.write(await (await eslint.loadFormatter()).format(results));

if (typeErrors.length > 0 || results.some(({ messages }) => messages.length > 0)) process.exitCode = 1;
