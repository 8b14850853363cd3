import { join } from 'node:path';
import { Linter } from 'eslint';
import { parser } from 'typescript-eslint';
import { importBoundaries } from './import-boundaries';

const ROOT = join(__dirname, '..');
const WORKFLOW = 'apps/worker/src/workflows/run.ts';

function complaints(file: string, code: string): (string | null)[] {
  const config: Linter.Config = {
    files: ['**/*.ts'],
    languageOptions: { parser },
    plugins: { forge: { rules: { boundaries: importBoundaries } } },
    rules: { 'forge/boundaries': 'error' },
  };
  return new Linter({ cwd: ROOT }).verify(code, config, join(ROOT, file)).map(({ ruleId }) => ruleId);
}

it.each([
  ['libs/domain/src/a.ts', "import { a } from '@forge/host';"],
  ['libs/domain/src/a.ts', "import { a } from 'node:crypto';"],
  ['libs/domain/src/a.ts', "import { a } from 'fs';"],
  ['libs/clients/src/a.ts', "export * from '@forge/services';"],
  ['libs/services/src/a.ts', "import { a } from '../../domain/src/limits';"],
  ['libs/services/src/a.ts', "import { a } from '../../../tests/support/until';"],
  ['apps/api/src/a.ts', "await import('@forge/clients');"],
  ['apps/api/src/a.ts', "import { inRunTree } from '@forge/services/journal';"],
  ['apps/cli/src/a.ts', "type A = import('@forge/services').A;"],
  [WORKFLOW, "import { a } from '@forge/domain';"],
  [WORKFLOW, "import { type A, b } from '@forge/activities';"],
  [WORKFLOW, "import { z } from 'zod';"],
  [WORKFLOW, "import { a } from '../main';"],
])('refuses in %s: %s', (file, code) => {
  expect(complaints(file, code)).toEqual(['forge/boundaries']);
});

it.each([
  ['libs/services/src/a.ts', "import { a } from '@forge/clients';"],
  ['libs/domain/src/a.test.ts', "import { a } from 'node:fs';"],
  ['libs/clients/src/a.test.ts', "import { a } from '../../../tests/support/until';"],
  ['tests/a.test.ts', "import { a } from '@forge/services';"],
  [WORKFLOW, "import { a } from '@forge/domain/flow';"],
  [WORKFLOW, "import type { A } from '@forge/activities';"],
])('allows in %s: %s', (file, code) => {
  expect(complaints(file, code)).toEqual([]);
});
