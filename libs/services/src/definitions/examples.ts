import { readdir, readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import {
  allStepsOf,
  type Definition,
  type DefinitionKind,
  didYouMean,
  ForgeError,
  isRunnable,
  readDefinitions,
  type Runnable,
  type SourceFile,
} from '@forge/domain';
import { assetPath } from '@forge/host';
import { In } from 'typeorm';
import { requireRole } from '../access/actors';
import type { Context } from '../platform/platform';
import { applyDefinitions, planDefinitions } from './apply';
import { queryDefinitions } from './find';
import type { Plan } from './plan';

interface Example {
  /** The name of its file. */
  name: string;
  title: string;
  description: string | null;
  /** The agent or workflow to run. */
  runs: string;
  needsModel: boolean;
  /** The features that it uses, in a word or two each. */
  shows: string[];
  installed: boolean;
  yaml: string;
}

interface ExampleFile {
  name: string;
  file: SourceFile;
  definitions: Definition[];
  main: Runnable;
}

type Test = (definitions: Definition[]) => boolean;

const hasStepWith =
  (field: string): Test =>
  (definitions) =>
    definitions
      .filter(isRunnable)
      .flatMap(allStepsOf)
      .some((step) => field in step);

const hasKind =
  (kind: DefinitionKind): Test =>
  (definitions) =>
    definitions.some((definition) => definition.kind === kind);

const FEATURES: Record<string, Test> = {
  approvals: hasStepWith('approval'),
  waits: hasStepWith('wait'),
  requests: hasStepWith('http'),
  OAuth: hasKind('credential'),
  lists: hasStepWith('each'),
  blocks: hasStepWith('steps'),
  branches: hasStepWith('parallel'),
  undo: hasStepWith('undo'),
  code: hasStepWith('code'),
  'structured output': hasStepWith('schema'),
  tools: hasStepWith('tools'),
  'co-agents': hasStepWith('agents'),
  memory: hasStepWith('memory'),
  configs: hasKind('config'),
  labels: (definitions) => definitions.filter(isRunnable).some(({ labels }) => labels),
};

let shipped: Promise<ExampleFile[]> | undefined;

const FIRST_EXAMPLE = 'hello';

/** Those that need no model come first, and of those, the ones that need no secret and no values. */
function effortOf({ name, definitions, main }: ExampleFile): number {
  if (name === FIRST_EXAMPLE) return 0;
  const needsSecret = JSON.stringify(definitions).includes('{"secret":');
  const needsValues = Object.values(main.variables ?? {}).some((variable) => !('default' in variable));
  return 1 + Number(needsSecret) + 2 * Number(needsValues) + 4 * Number(hasStepWith('prompt')(definitions));
}

export async function listExamples(ctx: Context): Promise<Example[]> {
  const files = await (shipped ??= readExamples());
  const present = await queryDefinitions(ctx.db.manager, ctx.actor)
    .andWhere({ namespace: 'runnable', name: In(files.map(({ main }) => main.name)) })
    .getMany();
  return files
    .toSorted((a, b) => effortOf(a) - effortOf(b))
    .map(({ name, file, definitions, main }) => ({
      name,
      title: main.title ?? main.name,
      description: main.description ?? null,
      runs: main.name,
      needsModel: hasStepWith('prompt')(definitions),
      shows: Object.entries(FEATURES).flatMap(([feature, isIn]) => (isIn(definitions) ? feature : [])),
      installed: present.some((row) => row.name === main.name),
      yaml: file.text,
    }));
}

/** Applies the example, but never over something else of the same name. */
export async function installExample(ctx: Context, input: { name: string }): Promise<Plan> {
  requireRole(ctx.actor, 'builder');
  const files = await (shipped ??= readExamples());
  const example = files.find(({ name }) => name === input.name);
  if (!example) {
    const hint = didYouMean(
      input.name,
      files.map(({ name }) => name),
    );
    throw new ForgeError('NOT_FOUND', `There is no such example${hint || '.'}`);
  }
  // Only the plan of an import lists what is missing.
  const { missing } = await planDefinitions(ctx, { files: [example.file] }, 'import');
  const secret = missing.find(({ kind }) => kind === 'secret')?.name;
  if (secret) {
    throw new ForgeError(
      'INVALID_DEFINITION',
      `This example needs the secret ${secret}, with the host that it is for. Add it first, in the settings or with \`forge secrets set ${secret} --host HOST\`.`,
      { missing },
    );
  }
  const baseVersions = example.definitions.map(({ kind, name }) => ({ kind, name, version: 0 }));
  return applyDefinitions(ctx, { files: [example.file], baseVersions }, 'apply');
}

async function readExamples(): Promise<ExampleFile[]> {
  const folder = assetPath('examples');
  const paths = (await readdir(folder)).filter((path) => path.endsWith('.yaml')).sort();
  const files = await Promise.all(
    paths.map(async (path) => ({ path, text: await readFile(join(folder, path), 'utf8') })),
  );
  return files.flatMap((file) => {
    const name = basename(file.path, '.yaml');
    const definitions = readDefinitions([file]).definitions.map(({ definition }) => definition);
    const runnables = definitions.filter(isRunnable).filter(({ role }) => role !== 'utility');
    const main = runnables.find((runnable) => runnable.name === name) ?? runnables.at(-1);
    return main ? { name, file, definitions, main } : [];
  });
}
