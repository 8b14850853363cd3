import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import reactHooks from 'eslint-plugin-react-hooks';
import ts from 'typescript-eslint';
import { importBoundaries } from './tools/import-boundaries.js';

const TESTS = ['**/*.test.{ts,tsx}', 'tests/**'];
export const TYPED_FILES = { files: ['{libs,apps,migrations,tools}/**/*.{ts,tsx}'], ignores: TESTS };
/** Named, because the project service takes a fifth longer. */
const PROJECTS = ['tsconfig.json', 'apps/console/tsconfig.json'];

export default defineConfig(
  globalIgnores(['dist', '.forge', '.nx', 'coverage', '**/generated/**', '**/*.generated.ts']),
  js.configs.recommended,
  ts.configs.recommended,
  {
    plugins: { forge: { rules: { 'import-boundaries': importBoundaries } } },
    linterOptions: { reportUnusedDisableDirectives: 'error' },
    rules: {
      'forge/import-boundaries': 'error',
      eqeqeq: ['error', 'always', { null: 'ignore' }],
    },
  },
  {
    ...TYPED_FILES,
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { project: PROJECTS, tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
      'no-restricted-exports': ['error', { restrictDefaultExports: { direct: true, named: true } }],
    },
  },
  {
    files: ['{libs/services,libs/activities,apps/api,apps/worker}/**/*.ts'],
    ignores: [...TESTS, 'libs/services/src/platform/sql.ts'],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector:
            'MemberExpression[property.name="query"]:matches([object.name=/^(manager|db)$/], [object.property.name=/^(manager|db)$/])',
          message: 'Use runSql, or a prepared statement on a hot path.',
        },
      ],
    },
  },
  {
    rules: {
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  {
    files: ['apps/console/src/**/*.{ts,tsx}'],
    ignores: TESTS,
    plugins: { 'react-hooks': reactHooks },
    rules: { 'react-hooks/rules-of-hooks': 'error', 'react-hooks/exhaustive-deps': 'error' },
  },
  {
    files: TESTS,
    rules: {
      '@typescript-eslint/no-explicit-any': 'off',
      'no-restricted-syntax': [
        'error',
        {
          selector: 'MemberExpression[object.name=/^(describe|it|test)$/][property.name="only"]',
          message: 'This would switch the other tests off.',
        },
      ],
    },
  },
  {
    files: ['**/*.{js,mjs,cjs}'],
    languageOptions: { globals: { process: 'readonly', console: 'readonly', URL: 'readonly' } },
  },
  {
    files: ['**/*.{js,cjs}'],
    languageOptions: { sourceType: 'commonjs', globals: { __dirname: 'readonly' } },
    rules: { '@typescript-eslint/no-require-imports': 'off' },
  },
);
