import { readdir, readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import {
  allStepsOf,
  type Definition,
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

export interface Example {
  /** The name of its file. */
  name: string;
  title: string;
  description: string | null;
  /** The agent or workflow to run. */
  runs: string;
  needsModel: boolean;
  installed: boolean;
  yaml: string;
}

interface ExampleFile {
  name: string;
  file: SourceFile;
  definitions: Definition[];
  main: Runnable;
}

let shipped: Promise<ExampleFile[]> | undefined;

const asksForValues = ({ main }: ExampleFile): boolean =>
  Object.values(main.variables ?? {}).some((variable) => !('default' in variable));

/** Those that need no model come first, and of those, the ones that run as they are. */
export async function listExamples(ctx: Context): Promise<Example[]> {
  const files = await (shipped ??= readExamples());
  const present = await queryDefinitions(ctx.db.manager, ctx.actor)
    .andWhere({ namespace: 'runnable', name: In(files.map(({ main }) => main.name)) })
    .getMany();
  return files
    .toSorted((a, b) => Number(asksForValues(a)) - Number(asksForValues(b)))
    .map(({ name, file, definitions, main }) => ({
      name,
      title: main.title ?? main.name,
      description: main.description ?? null,
      runs: main.name,
      needsModel: definitions
        .filter(isRunnable)
        .flatMap(allStepsOf)
        .some((step) => 'prompt' in step),
      installed: present.some((row) => row.name === main.name),
      yaml: file.text,
    }))
    .sort((a, b) => Number(a.needsModel) - Number(b.needsModel));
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
