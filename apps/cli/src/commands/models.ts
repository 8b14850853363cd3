import type { Command } from 'commander';
import { send } from '../api/client';
import { badUsage, CliError, EXIT } from '../failure';
import { printResult } from '../output';
import { printListing } from '../terminal/listing';
import {
  DefaultsDocument,
  OfferedModelsDocument,
  SetDefaultsDocument,
  TestModelDocument,
} from './models.generated';

async function test(name: string | undefined, _options: unknown, command: Command): Promise<void> {
  const { error, abilities } = (await send(TestModelDocument, { name })).test;
  const lines = abilities?.map((ability) => `${ability.name}: ${ability.problem ?? 'works'}`);
  printResult(command, { error, abilities }, lines?.join('\n') ?? error ?? 'It works.');
  if (error ?? abilities?.some(({ worked }) => !worked)) process.exitCode = EXIT.refused;
}

async function offered(name: string, _options: unknown, command: Command): Promise<void> {
  const { error, models } = (await send(OfferedModelsDocument, { name })).listed;
  if (error) throw new CliError('UNAVAILABLE', error);
  printListing(command, { items: models, hasMore: false }, `${name} lists no models.`, {
    ID: ({ modelId }) => modelId,
    TYPE: ({ type }) => type,
    WINDOW: ({ contextWindow }) => String(contextWindow ?? ''),
  });
}

async function chooseDefault(
  name: string | undefined,
  { embedding, clear }: { embedding?: boolean; clear?: boolean },
  command: Command,
): Promise<void> {
  if (name && clear) throw badUsage('Give a name or --clear, not both.');
  const choice = { [embedding ? 'embedding' : 'chat']: name ?? null };
  const { setup } = await ((name ?? clear) ? send(SetDefaultsDocument, choice) : send(DefaultsDocument, {}));
  const shown = (model: typeof setup.defaultModel): string => model?.name ?? model?.modelId ?? 'none';
  printResult(
    command,
    setup,
    `Default model: ${shown(setup.defaultModel)}\nDefault embedding model: ${shown(setup.defaultEmbeddingModel)}`,
  );
}

export function modelsCommand(program: Command): void {
  const models = program
    .command('models')
    .summary('test models, and choose the defaults')
    .description('`forge apply` adds providers and models, and `forge list models` lists them.');
  models
    .command('offered')
    .description('list the models that a provider offers')
    .argument('<provider>')
    .action(offered);
  models
    .command('test')
    .description('try a stream, a tool call and structured output; exit 1 unless all work')
    .argument('[name]', 'default: the default model')
    .action(test);
  models
    .command('default')
    .description("show or choose the workspace's default model")
    .argument('[name]')
    .option('--embedding', 'the default embedding model')
    .option('--clear', 'take the choice away')
    .action(chooseDefault);
}
